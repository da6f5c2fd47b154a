import { isRecord, parseJson } from "../config/kinds.ts";
import { asCount, asText, at } from "./json.ts";
import { GrowingText } from "./repetition.ts";

interface StreamedCall {
  index?: number;
  id: string;
  name: string;
  arguments: GrowingText;
}

const SAME_CALL_LIMIT = 8;

/**
 * Joins streamed fragments into calls. Servers omit the index or give every call the same one, change the id between
 * fragments, and send the name late, in pieces or each time, so only the content can say where a new call starts.
 */
export class CallFragments {
  readonly calls: StreamedCall[] = [];
  /** Set once the arguments of the last call, or the calls themselves, repeat without end. */
  looping?: "arguments" | "calls";

  add(fragment: unknown): StreamedCall {
    const index = asCount(at(fragment, "index"));
    const id = asText(at(fragment, "id"));
    const name = asText(at(fragment, "function", "name"));
    const given = at(fragment, "function", "arguments");
    const piece = isRecord(given) ? JSON.stringify(given) : asText(given);

    let call = this.calls.findLast((other) => index === undefined || other.index === index) ?? this.open(index);
    const sofar = call.arguments.text;
    const renamed = name !== "" && call.name !== "" && name !== call.name;
    if ((renamed || /^\s*\{/.test(piece)) && isRecord(parseJson(sofar))) {
      const sameCall = !renamed && (!id || id === call.id);
      if (sameCall && piece === sofar) return call;
      if (sameCall && sofar === "{}") call.arguments = new GrowingText(false);
      else call = this.open(index, name || call.name);
    } else if (renamed && id && id !== call.id && sofar === "" && !name.startsWith(call.name)) {
      call = this.open(index);
    }
    call.id ||= id;
    call.name = name.startsWith(call.name) ? name : call.name + name;
    if (call.arguments.add(piece)) this.looping = "arguments";
    return call;
  }

  private open(index: number | undefined, name = ""): StreamedCall {
    const call = { index, id: "", name, arguments: new GrowingText(false) };
    const recent = this.calls.slice(-SAME_CALL_LIMIT).map((other) => other.name + other.arguments.text);
    if (this.looping || (recent.length === SAME_CALL_LIMIT && new Set(recent).size === 1)) {
      if (!this.looping) this.calls.length -= SAME_CALL_LIMIT - 1;
      this.looping ??= "calls";
    } else this.calls.push(call);
    return call;
  }
}
