// Preloaded into a built bundle, in place of TLS. A proxy's tunnel stays plain, OpenAI's fixed token address
// leads to a test's server, and no other host can be reached.
const { connect } = require("node:net");
const tls = require("node:tls");

tls.connect = ({ host, socket: tunnel }) => {
  if (tunnel) {
    setImmediate(() => tunnel.emit("secureConnect"));
    return tunnel;
  }
  if (host !== "auth.openai.com") throw new Error(`a test may not reach ${host}`);
  const socket = connect(Number(process.env.TEST_TOKEN_PORT), "127.0.0.1", () =>
    socket.emit("secureConnect"),
  );
  return socket;
};
