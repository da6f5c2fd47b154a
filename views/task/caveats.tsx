import { Icon } from "../icons.tsx";
import { TextWithCode } from "../parts.tsx";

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
