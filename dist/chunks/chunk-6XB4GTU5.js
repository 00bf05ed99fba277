import{createRequire as __cr}from"node:module";const require=__cr(import.meta.url);
var e="the model refused",t="the reply was cut at the output token limit";export{e as a,t as b};
