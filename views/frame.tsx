/** What is around every screen: the document, the rail, and the header of a screen that is not a task's. */
import type { Child } from "hono/jsx";
import { Icon, type Shape, Sprite, tabIcon } from "./icons.tsx";
import { link } from "./links.ts";
import { current, Time } from "./parts.tsx";

export interface Screen {
  /** For the browser's tab. */
  title: string;
  shape?: Shape;
  /** What the rail marks: a task's id, "memory" or "settings". On a phone, "tasks" shows the rail alone. */
  place?: string;
  /** The screen's lasting address, if it was asked for by another. */
  address?: string;
  waits?: boolean;
  main: Child;
}

interface ListedTask {
  id: string;
  title: string;
  /** The start of a request that the title does not hold whole. */
  request?: string;
  time: number;
  label: string;
  shape: Shape;
}

export interface Rail {
  project: string;
  sessions: { title: string; time: number; tasks: ListedTask[] }[];
  /** The words that the listed tasks were found by. */
  search?: string;
  /** How many tasks to list next, if some are left out. */
  more?: number;
  stale: number;
  index: string;
  model: { text: string; ok: boolean };
}

export interface Assets {
  style: string;
  script: string;
}

const HTMX = JSON.stringify({
  history: false,
  includeIndicatorCSS: false,
  morphIgnore: ["open", "aria-busy", "tabindex"],
});

/** `body` is rendered already, since the live stream needs the very same text. */
export const documentOf = (assets: Assets, title: string, shape: Shape, body: Child, data: object = {}): string =>
  `<!doctype html>${(
    <html lang="en">
      <head>
        <meta charset="utf-8" />
        <meta name="viewport" content="width=device-width, initial-scale=1" />
        <meta name="htmx-config" content={HTMX} />
        <title>{`${title} · Loa`}</title>
        <link rel="icon" href={tabIcon(shape)} />
        <link rel="stylesheet" href={assets.style} />
        <script defer src={assets.script} />
      </head>
      <body {...data}>
        <Sprite />
        {body}
      </body>
    </html>
  )}`;

export const App = ({ screen, rail }: { screen: Screen; rail: Rail }) => (
  <div id="app" class={screen.place === "tasks" ? "app listing" : "app"}>
    <i id="tab" hidden data-title={`${screen.title} · Loa`} data-icon={tabIcon(screen.shape ?? "ring")} />
    <a id="skip" class="skip" href={screen.waits ? "#waits" : "#body"}>
      {screen.waits ? "Go to what waits for you" : "Go to the content"}
    </a>
    <RailView rail={rail} place={screen.place} />
    <main id="main" class="main">
      {screen.main}
    </main>
  </div>
);

const RailView = ({ rail, place }: { rail: Rail; place?: string }) => (
  <nav id="rail" class="rail" aria-label="Project">
    <div class="brand">
      <strong>Loa</strong>
      <span class="quiet cut-off">{rail.project}</span>
    </div>
    <a class="button" href="new">
      New task
    </a>
    {(rail.sessions.length > 0 || rail.search) && (
      <form id="find-task" action="tasks">
        <input
          id="search-tasks"
          type="search"
          name="search"
          value={rail.search}
          placeholder="Search tasks"
          aria-label="Search tasks"
        />
      </form>
    )}
    <div id="sessions" class="sessions">
      {rail.sessions.length === 0 && <p class="empty">{rail.search ? "No task matches." : "No tasks yet."}</p>}
      {rail.sessions.map(({ title, time, tasks }) => (
        <div id={`session-${tasks.at(-1)?.id}`}>
          <h2>
            {title && <span class="cut-off">{title}</span>}
            <span>
              {title && "· "}
              <Time at={time} as="day" />
            </span>
          </h2>
          {tasks.map(({ id, title, request, time, label, shape }) => (
            <a
              id={`task-${id}`}
              class="item listed"
              href={link("./", { task: id, search: rail.search })}
              title={request}
              aria-current={current(id === place)}
            >
              <Icon shape={shape} label={label} />
              <span>{title}</span>
              <span class="quiet">
                Task {id} · <Time at={time} as="clock" />
              </span>
            </a>
          ))}
        </div>
      ))}
      {rail.more && (
        <a class="item quiet" href={link("tasks", { most: rail.more, search: rail.search })}>
          Older tasks
        </a>
      )}
    </div>
    <div id="places">
      <a class="item" href="memory" aria-current={current(place === "memory")}>
        <span>Project memory</span>
        {rail.stale > 0 && <small>{rail.stale} to check</small>}
      </a>
      <a class="item" href="settings" aria-current={current(place === "settings")}>
        Settings
      </a>
    </div>
    <div id="health" class="health">
      <small>{rail.index}</small>
      <small class="connection">
        {rail.model.ok ? (
          rail.model.text
        ) : (
          <a class="bad" href="setup">
            {rail.model.text}
          </a>
        )}
      </small>
    </div>
  </nav>
);

export const BackToTasks = () => (
  <a class="plain up" href="tasks">
    <Icon shape="left" />
    Tasks
  </a>
);

/** The script writes here since when the server has been silent. */
export const ConnectionLost = () => <span id="lost" class="pill lost" role="status" />;

/** The script writes here a refusal and the drafts whose forms are not on the screen. */
export const Leftovers = () => (
  <>
    <div id="refused" hx-morph-skip />
    <div id="unsent" class="stack tight unsent" hx-morph-skip />
  </>
);

export const PlainLayout = ({ title, card, children }: { title: string; card?: Child; children: Child }) => (
  <>
    <header id="top" class="top alone">
      <BackToTasks />
      <h1>{title}</h1>
      <ConnectionLost />
    </header>
    <div id="body" class="body" tabindex={-1}>
      <div id="card">{card}</div>
      <Leftovers />
      {children}
    </div>
  </>
);
