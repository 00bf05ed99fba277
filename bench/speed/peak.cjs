process.on("exit", () => {
  const { maxRSS, userCPUTime, systemCPUTime } = process.resourceUsage();
  require("node:fs").writeSync(2, `cpu ${userCPUTime + systemCPUTime} peak ${maxRSS}`);
});
