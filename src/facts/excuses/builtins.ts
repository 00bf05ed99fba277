/** Globals of common languages that a plan may call "existing" although no code here has used them yet. */
export const BUILTINS = new Set(
  `
  structuredClone queueMicrotask setTimeout clearTimeout setInterval clearInterval setImmediate fetch parseInt
  parseFloat encodeURIComponent decodeURIComponent requestAnimationFrame requestIdleCallback addEventListener
  removeEventListener localStorage sessionStorage AbortController AbortSignal URLSearchParams FormData TextEncoder
  TextDecoder WeakMap WeakRef Promise ResizeObserver IntersectionObserver MutationObserver BroadcastChannel
  isinstance issubclass getattr setattr hasattr enumerate sorted reversed print len zip range open repr
  ValueError TypeError KeyError RuntimeError NotImplementedError FileNotFoundError
  append recover panic println HashMap HashSet BTreeMap VecDeque PathBuf ArrayList StringBuilder`
    .trim()
    .split(/\s+/),
);
