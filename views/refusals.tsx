/** Pages for a request that cannot be met. The script shows only their `#fault`, beside the form that was sent. */
import { Field, TextWithCode } from "./parts.tsx";

export const FaultMessage = ({ message }: { message: string }) => (
  <p id="fault" class="fault" role="alert">
    <TextWithCode text={message} />
  </p>
);

export const Refused = ({ message, typed }: { message: string; typed: string[] }) => (
  <main class="body welcome">
    <h1>That did not work</h1>
    <FaultMessage message={message} />
    {typed.map((text) => (
      <Field label="What you typed">
        <textarea readonly>{text}</textarea>
      </Field>
    ))}
    <a href="./">Back to Loa</a>
  </main>
);

export const SignIn = () => (
  <main class="body welcome">
    <h1>Loa needs its token</h1>
    <p id="fault">Open the address that Loa printed when it started, or paste its token here.</p>
    <form class="buttons">
      <input name="token" aria-label="Token" autocomplete="off" required />
      <button type="submit" class="primary">
        Open
      </button>
    </form>
  </main>
);
