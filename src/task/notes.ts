/** What a task holds of the project's memory. It holds only ids, so that a text has one home and an edit reaches every request. */

export interface NoteRef {
  /** Of a frame, or of a passage of past work. */
  id: string;
  /** What a frame is about had changed by the time that it was recalled. */
  stale?: boolean;
  /** It answers a search, and is dropped with that result. Any other note outlasts a compaction. */
  isPassing?: boolean;
  /** Set if the model noted it itself: a hash of the text as it did. */
  noted?: string;
}

/** A note of an attempt, with the turn and the call whose result brought it. The first prompt's have neither. */
export type GivenNote = NoteRef & { turn?: number; call?: string };

/** A lasting rule that the model heard in the person's words. It binds nothing until the person keeps it. */
export interface ProposedRule {
  text: string;
  time: number;
  /** The latest of the person's messages that the model had: 0 for the request, and from 1 for those after it. */
  message: number;
}

export const hashOfFact = (text: string): string => Bun.hash(text).toString(36);
