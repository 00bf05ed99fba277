import type { Variables } from "./provider.ts";

const SECRET_VARIABLE = /(?:KEY|SECRET|TOKEN|PASSWORD|BEDROCK)$/;
const SECRET_HEADERS = ["authorization", "api-key", "x-api-key", "x-amz-security-token"];
/** A shorter value is probably a flag such as "true", and hiding it would damage ordinary words. */
const SHORTEST = 8;
/** A JSON web token, or the user and password in an address. */
const SECRET_FORMS = /\beyJ[\w-]+\.[\w-]+\.[\w-]*|(?<=:\/\/)[^\s/@]+(?=@)/g;

/** Hides a run's credentials in error messages, because servers often echo a credential that they reject. */
export class Secrets {
  private readonly values: Set<string>;

  constructor(keys: (string | undefined)[], env: Variables) {
    const inVariables = Object.entries(env).flatMap(([name, value = ""]) =>
      SECRET_VARIABLE.test(name) && value.length >= SHORTEST ? value : [],
    );
    this.values = new Set([...keys.flatMap((key) => key ?? []), ...inVariables]);
  }

  /** Wraps `fetch` to record the tokens that the SDKs obtain on their own. */
  watching(send: typeof fetch): typeof fetch {
    return (input, init) => {
      const headers = new Headers(input instanceof Request ? input.headers : init?.headers);
      for (const name of SECRET_HEADERS) {
        const value = headers.get(name)?.replace(/^Bearer /i, "");
        if (value) this.values.add(value);
      }
      return send(input, init);
    };
  }

  hide(text: string): string {
    return [...this.values]
      .sort((a, b) => b.length - a.length)
      .reduce((rest, value) => rest.replaceAll(value, "***"), text)
      .replace(SECRET_FORMS, "***");
  }
}
