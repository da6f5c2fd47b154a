import { type AutocompleteProvider, decodePrintableKey, Editor, matchesKey, type TUI } from "@earendil-works/pi-tui";
import { harmless, styler } from "./output.ts";
import type { Screen } from "./screen.ts";

/** What the person is being asked. Each of `keys` answers by itself, and so does any line. */
export interface Prompt {
  prompt: string;
  keys: string[];
  /** Nothing waits for it, and it goes away with the next line, whatever that is. */
  isOffer?: true;
  /** Its answer may be a shell command, which may begin with `! `. */
  takesCommand?: true;
  answer(line: string): unknown;
}

/** A key answers only if no other follows at once, so that "you forgot the test" is not taken for [y]es. */
const LONE_KEY_MS = 400;
/** The editor would turn a tab into spaces, which ruins a pasted Makefile. */
const TAB_MARK = "⇥";

const forEditor = (text: string) => harmless(text.replace(/\r\n?/g, "\n")).replaceAll("\t", TAB_MARK);
const fromEditor = (text: string) => text.replaceAll(TAB_MARK, "\t");

/** The box in which a person writes: the library's editor, and the keys that answer a prompt. */
export class Input {
  /** `answering` is the prompt that was open when the line was begun, if it still is. */
  onLine: (line: string, answering?: Prompt) => void = () => {};
  prompt?: Prompt;
  readonly #editor: Editor;
  #begunAt?: Prompt;
  #loneKey?: Timer;
  /** The text for which the open menu was made. */
  #completed?: string;

  constructor(private readonly screen: Screen) {
    const styled = styler(2);
    const dim = (text: string) => styled("dim", text);
    const chosen = (text: string) => styled("cyan", text);
    // This is all that the editor asks of the library's screen.
    const host = {
      requestRender: () => screen.refresh(),
      get terminal() {
        return { rows: screen.height };
      },
    };
    const theme = {
      // A border is drawn only if it counts the rows that are scrolled out of sight.
      borderColor: (text: string) => (/\d/.test(text) ? dim(text) : ""),
      selectList: { selectedPrefix: chosen, selectedText: chosen, description: dim, scrollInfo: dim, noMatch: dim },
    };
    this.#editor = new Editor(host as TUI, theme, { autocompleteMaxVisible: 8 });
    this.#editor.focused = true;
    this.#editor.onSubmit = (text) => this.#submit(fromEditor(text));
  }

  get text(): string {
    return fromEditor(this.#editor.getExpandedText());
  }

  set text(text: string) {
    if (this.isEmpty) this.#begunAt = this.prompt;
    this.#editor.setText(forEditor(text));
    this.screen.refresh();
  }

  get isEmpty(): boolean {
    return this.#editor.getText() === "";
  }

  get hasMenu(): boolean {
    return this.#editor.isShowingAutocomplete();
  }

  /** A line that the person began before a prompt came does not answer it. */
  get answering(): Prompt | undefined {
    return this.isEmpty || this.#begunAt === this.prompt ? this.prompt : undefined;
  }

  /** Whether work waits for the person's answer. */
  get isAwaited(): boolean {
    return this.prompt !== undefined && !this.prompt.isOffer;
  }

  dropOffer(): void {
    if (this.prompt?.isOffer) this.prompt = undefined;
  }

  completeWith(provider: AutocompleteProvider): void {
    this.#editor.setAutocompleteProvider({
      ...provider,
      getSuggestions: (lines, ...rest) => {
        this.#completed = lines.join("\n");
        return provider.getSuggestions(lines, ...rest);
      },
    });
  }

  /** Begins a line, and opens the menu of what may follow. */
  suggest(start: string): void {
    // The editor opens its menu after a Backspace. After Tab it would take an only choice unseen.
    this.text = `${start} `;
    this.key("\x7f");
  }

  addToHistory(line: string): void {
    this.#editor.addToHistory(forEditor(line));
  }

  key(key: string): void {
    const { prompt, isEmpty } = this;
    const isEnter = matchesKey(key, "enter");
    // Over a slow link, Enter can come with keys that the menu has not seen.
    if (isEnter && this.hasMenu && this.#completed !== this.#editor.getText()) this.#editor.handleInput("\x1b");
    const picksArgument = isEnter && this.hasMenu && /^\/\w+ [^\s@]*$/.test(this.text);
    this.#edit(key);
    if (picksArgument) this.#edit(key);
    if (isEmpty && prompt?.keys.includes((decodePrintableKey(key) ?? key).toLowerCase()))
      this.#loneKey = setTimeout(() => this.prompt === prompt && this.key("\r"), LONE_KEY_MS);
  }

  paste(text: string): void {
    this.#edit(`\x1b[200~${forEditor(text)}\x1b[201~`);
  }

  rows(width: number): string[] {
    const mark = styler(2)(this.isAwaited ? "yellow" : "cyan", "›");
    const rows = this.#editor.render(width - 2).filter(Boolean);
    return rows.map((row, index) => `${index === 0 ? mark : " "} ${row}`);
  }

  #edit(data: string): void {
    clearTimeout(this.#loneKey);
    if (this.isEmpty) this.#begunAt = this.prompt;
    this.#editor.handleInput(data);
    this.screen.refresh();
  }

  #submit(line: string): void {
    if (!line) return;
    const answering = this.#begunAt === this.prompt ? this.prompt : undefined;
    if (!answering || line.length > 1) this.addToHistory(line);
    this.dropOffer();
    this.onLine(line, answering);
  }
}
