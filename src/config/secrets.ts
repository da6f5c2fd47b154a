/** The one rule for secrets: which files hold them, and which variables carry them. */

const STAGE = "([._-](local|dev|development|test|staging|prod|production))?";

/**
 * Patterns for a file's whole name. They follow the list of Thoughtworks' Talisman, less its entries for source code,
 * logs and shell profiles, which a task may well need to edit.
 */
const SECRET_NAMES = [
  // Variables
  /\.env([._-].+)?|.+\.env|.+\.env\.(local|dev|development|staging|prod|production)|\.envrc(\..+)?|\.flaskenv|\.dev\.vars(\..+)?/,
  // Logins of tools
  /\.(loa|mcp)\.json|[._]?netrc|\.(npmrc|pypirc|pgpass|git-credentials|vault-token|dockercfg|boto|terraformrc|my\.cnf)/,
  /\.?(htpasswd|s3cfg|kubeconfig)|\.vault[_-]pass(word)?(\.txt)?|\.\w+_history/,
  // Keys and their stores
  /id_(rsa|dsa|ecdsa|ed25519)([_-][\w-]+)?|[\w-]+_(rsa|dsa|ecdsa|ed25519)/,
  /.*\.(pem|key|keypair|p8|p12|pkcs12|pfx|jks|keystore|keyring|keychain|agilekeychain|kwallet|ppk|kdbx?)/,
  // Deployment
  /.*\.(tfstate|tfvars|tfvars\.json|ovpn|tblk|kubeconfig|publishsettings|pubxml\.user|secrets?)/,
  /(client_secret|service[-_]?account|.*firebase-adminsdk).*\.json|local\.settings\.json|(key|keystore)\.properties/,
  // Files that say what they are
  new RegExp(String.raw`\.?(secrets?|credentials)${STAGE}\.(json|ya?ml|toml|ini|xml|properties|cfg|conf|txt|csv)`),
  /\.?credentials|\.secrets\.(local|dev|development|staging|prod|production)|.+\.secrets?\.(json|ya?ml|toml)/,
];
const SECRET_NAME = new RegExp(`^(?:${SECRET_NAMES.map(({ source }) => source).join("|")})$`, "is");
const SECRET_PLACE =
  /(^|\/)(\.(ssh|gnupg|secrets)\/|\.(kube\/config|docker\/config\.json)$|secrets\/(?!requirements)[a-z\d_-]+(\.txt)?$)/;
const BACKUP_ENDING = /(~|\.(bak|backup|old|orig|save))$/i;
const TEMPLATE = /(^|[._-])(example|sample|template|dist|defaults)(\.(env|tfvars))?$/i;
const SOURCE = /\.([cm]?[jt]sx?|py|rb|go|rs|md)$/i;

const nameOf = (path: string) => path.slice(path.lastIndexOf("/") + 1).replace(BACKUP_ENDING, "");

/** Whether a file is kept from the model and the index: `.env` is, `.env.example` and `secrets.py` are not. */
export function isSecretPath(relativePath: string): boolean {
  const name = nameOf(relativePath);
  return (SECRET_NAME.test(name) || SECRET_PLACE.test(relativePath)) && !TEMPLATE.test(name) && !SOURCE.test(name);
}

/** Whether a file shows how to fill in a secret file, as `.env.example` does. */
export const isSecretTemplate = (name: string): boolean =>
  TEMPLATE.test(name) && (SECRET_NAME.test(name) || SECRET_NAME.test(name.replace(TEMPLATE, "")));

const CREDENTIAL_NAME =
  /SECRET|PASS(WORD|WD|PHRASE)|CREDENTIAL|(API|ACCESS|PRIVATE)[_-]?KEY|TOKEN($|_)|(^|[_.-])(KEY|PASS|PAT|AUTH|DSN)$|_PWD$|^LOA_(HEADERS|MCP_SERVERS)$|^OPENAI_CUSTOM_HEADERS$/i;
const LOCATION_NAME = /_(FILE|DIR|PATH)$/i;
export const namesCredential = (name: string) => CREDENTIAL_NAME.test(name) && !LOCATION_NAME.test(name);

type Environment = Record<string, string | undefined>;

/** The environment for a command: the user's own, less every variable whose name marks it as a credential. */
export function childEnvironment(env: Environment = process.env): Record<string, string> {
  const kept: Record<string, string> = {};
  for (const [name, value] of Object.entries(env)) {
    if (value !== undefined && !namesCredential(name)) kept[name] = value;
  }
  return kept;
}

/** What tokens and the login of a URL are made of. */
const WORD = String.raw`\w+/:@%.-`;
const LAST_WORD = new RegExp(`(?<=[^${WORD}])[${WORD}]{1,200}$`);
const FIRST_WORD = new RegExp(`^[${WORD}]{1,200}(?=[^${WORD}])`);

/** The start of a line. It does not end inside a word, since half of a secret would not be masked. */
export function cutLine(line: string, maxChars: number): string {
  const start = line.slice(0, maxChars).toWellFormed();
  return line.length > maxChars ? start.replace(LAST_WORD, "") : start;
}

/** The end of a longer line, which likewise does not start inside a word. */
export const endOfLine = (line: string, maxChars: number): string =>
  line.slice(-maxChars).toWellFormed().replace(FIRST_WORD, "");
