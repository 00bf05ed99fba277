// The bundler imports prompts as text.
declare module "*.md" {
  const text: string;
  export default text;
}
