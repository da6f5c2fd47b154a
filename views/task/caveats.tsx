import { describeFaults } from "../../src/engine/record/replay.ts";
import { Icon } from "../icons.tsx";
import { TextWithCode } from "../parts.tsx";

/** The changed and missing events of a record. */
export const Faults = ({ faults = [] }: { faults?: string[] }) => (
  <>
    {describeFaults(faults).map((text) => (
      <p class="fault">{text}</p>
    ))}
  </>
);

/** What a reader must know before the verdicts and the changes. */
export const Caveats = ({ texts = [] }: { texts?: string[] }) => (
  <>
    {texts.map((text) => (
      <p class="notice caveat">
        <span>
          <Icon shape="flag" /> <TextWithCode text={text} />
        </span>
      </p>
    ))}
  </>
);
