/** What a form sends, and the actions that forms post to. */
import type { Child } from "hono/jsx";
import { isSecretSetting } from "../../views/words/settings.ts";
import { UserError } from "../base/user-error.ts";
import type { UrlQuery } from "./query.ts";
import type { ServerState } from "./server-state.ts";

/** Where to go next, or one element of the page to replace. With neither, the person stays where they are. */
// biome-ignore lint/suspicious/noConfusingVoidType: many actions have nothing to return
export type ActionResult = string | { id: string; part: Child } | void;

export type Action = (
  serverState: ServerState,
  query: UrlQuery,
  form: Form,
  signal: AbortSignal,
) => ActionResult | Promise<ActionResult>;

/** Actions by the last segment of the address that their form posts to. */
export type Actions = Record<string, Action>;

/** What a form sent. */
export class Form {
  static async of(request: Request): Promise<Form> {
    if (!request.headers.has("content-type")) return new Form(new FormData());
    try {
      return new Form((await request.formData()) as FormData);
    } catch {
      throw new UserError("That is not a form which Loa can read. Reload the page, and send it again.");
    }
  }

  private constructor(private readonly data: FormData) {}

  has(name: string): boolean {
    return this.data.has(name);
  }

  /** Browsers send every line ending as CRLF, whatever was typed. */
  all(name: string): string[] {
    return this.data.getAll(name).flatMap((value) => (typeof value === "string" ? value.replaceAll("\r\n", "\n") : []));
  }

  text(name: string): string {
    return this.all(name)[0]?.trim() ?? "";
  }

  lines(name: string): string[] {
    return this.text(name)
      .split("\n")
      .flatMap((line) => line.trim() || []);
  }

  files(): Promise<{ name: string; bytes: Uint8Array }[]> {
    const files = this.data.getAll("files").flatMap((file) => (typeof file !== "string" && file.name ? file : []));
    return Promise.all(files.map(async (file) => ({ name: file.name, bytes: await file.bytes() })));
  }

  /** All that was typed, except secrets. A refusal shows it again, since a browser with no script has left the form. */
  typed(): string[] {
    const names = [...new Set(this.data.keys())].filter((name) => !isSecretSetting(name) && !name.startsWith("was:"));
    return names.flatMap((name) => this.text(name) || []);
  }
}
