/** An OAuth authorisation server that holds a client to RFC 6749, 7636 and 8252, with tokens as long as Microsoft's. */
import { createHash, randomBytes } from "node:crypto";

export const CLIENT_ID = "0f1e2d3c-4b5a-4978-8695-a4b3c2d1e0f9";

interface Request {
  user: string;
  query: URLSearchParams;
}

export class Authority {
  /** Of each new access token, in seconds. */
  lifetime = 3600;
  /** Microsoft gives a new refresh token at each refresh, and Google does not. */
  replacesRefreshTokens = true;
  /** While set, the token endpoint answers with this status. */
  outage?: number;
  /** The form of each request to the token endpoint. */
  readonly exchanges: Record<string, string>[] = [];
  /** Every code and token that has been given out. */
  readonly issued: string[] = [];
  readonly #codes = new Map<string, Request>();
  readonly #accessTokens = new Map<string, string>();
  readonly #refreshTokens = new Map<string, string>();

  /** Where the browser is sent once `user` has agreed, or with this error instead. */
  authorize(url: string, user: string, error?: Record<string, string>): URL {
    const query = new URL(url).searchParams;
    const redirect = new URL(query.get("redirect_uri") ?? "");
    const isValid =
      query.get("client_id") === CLIENT_ID &&
      query.get("response_type") === "code" &&
      query.get("code_challenge_method") === "S256" &&
      ["localhost", "127.0.0.1"].includes(redirect.hostname);
    if (!isValid) throw new Error(`The authorisation server refuses ${url}`);
    const answer = error ?? { code: this.#issue(this.#codes, { user, query }, 24) };
    redirect.search = new URLSearchParams({ ...answer, state: query.get("state") ?? "" }).toString();
    return redirect;
  }

  /** A code works once, and so does a refresh token that is replaced. */
  exchange(body: string): [status: number, answer: object] {
    const form = Object.fromEntries(new URLSearchParams(body));
    this.exchanges.push(form);
    if (this.outage) return [this.outage, {}];
    if (form.client_id !== CLIENT_ID) return [401, { error: "invalid_client" }];
    const user = form.grant_type === "refresh_token" ? this.#refreshTokens.get(form.refresh_token) : this.#redeem(form);
    if (this.replacesRefreshTokens) this.#refreshTokens.delete(form.refresh_token);
    if (!user) return [400, { error: "invalid_grant", error_description: `Not valid: ${body}` }];
    const access_token = this.#issue(this.#accessTokens, user, 1100);
    const refresh_token = this.#refreshTokens.has(form.refresh_token)
      ? undefined
      : this.#issue(this.#refreshTokens, user, 2000);
    return [200, { token_type: "Bearer", expires_in: this.lifetime, access_token, refresh_token }];
  }

  /** What Dovecot asks (RFC 7662). */
  introspect(body: string): object {
    const email = this.#accessTokens.get(new URLSearchParams(body).get("token") ?? "");
    return { active: email !== undefined, email };
  }

  endAccessTokens(): void {
    this.#accessTokens.clear();
  }

  revoke(): void {
    this.#accessTokens.clear();
    this.#refreshTokens.clear();
  }

  #redeem(form: Record<string, string>): string | undefined {
    const request = this.#codes.get(form.code);
    this.#codes.delete(form.code);
    const challenge = createHash("sha256")
      .update(form.code_verifier ?? "")
      .digest("base64url");
    const isSame =
      request?.query.get("code_challenge") === challenge && request.query.get("redirect_uri") === form.redirect_uri;
    return isSame && form.grant_type === "authorization_code" ? request.user : undefined;
  }

  #issue<T>(into: Map<string, T>, value: T, bytes: number): string {
    const token = randomBytes(bytes).toString("base64url");
    into.set(token, value);
    this.issued.push(token);
    return token;
  }
}
