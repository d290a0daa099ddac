// Setting up a scheduled feed. Secrets are chosen by name, and never typed or shown.

import { call } from "../../api.js";
import { listed } from "../../format.js";
import { bind, checkField, choiceField, fieldRow, selectField, textField, varying } from "../../ui/fields.js";
import { CATALOG, changeKind, defaultOptions, KINDS, optionFields } from "./options.js";
import { periodField, setupScreen, unavailable } from "./setup.js";

/** @import { AllowedSources, Feed, FeedSetup } from "../../types.js" */
/** @import { Bound } from "../../ui/fields.js" */
/** @typedef {"web" | "sftp" | "folder"} Transport */

/** @type {import("./setup.js").Subject} */
const FEED = {
  noun: "feed",
  path: "/v1/feeds",
  list: "feeds",
  deletion: "Its runs go too. The products and orders that it has imported stay.",
};

const noSource = () => ({
  source: "",
  sourceSecret: "",
  files: "*",
  newestOnly: false,
  username: "",
  passwordSecret: "",
  privateKeySecret: "",
  hostKey: "",
  headerSecrets: {},
});

/** @param {FeedSetup} setup @returns {Transport} */
function transportOf({ source, sourceSecret, hostKey }) {
  if (hostKey) return "sftp";
  return sourceSecret || source.includes("://") ? "web" : "folder";
}

/** @param {string} label @param {Bound<string>} bound @param {AllowedSources} allowed */
function secretField(label, bound, { secrets }) {
  const names = [...new Set(["", ...secrets, bound.get()])];
  const hint = secrets.length ? undefined : "The settings file names no secrets.";
  return selectField(
    label,
    bound,
    names.map((name) => [name, name ? `The secret “${name}”` : "None"]),
    { hint },
  );
}

/** @param {FeedSetup} setup @param {AllowedSources} allowed @param {string} example */
function addressFields(setup, allowed, example) {
  const hint = `On ${listed(allowed.hosts)}.`;
  const typed = varying(
    () =>
      !setup.sourceSecret && textField("Address", bind(setup, "source"), { required: true, placeholder: example, hint }),
  );
  const secretChanged = () => {
    setup.source = "";
    typed.redraw();
  };
  const secret = secretField("Secret address", bind(setup, "sourceSecret", secretChanged), allowed);
  return [typed.node, (allowed.secrets.length > 0 || setup.sourceSecret) && secret];
}

/** The form edits one header. Any others that were set through the API stay. @param {FeedSetup} setup @param {AllowedSources} allowed */
function headerFields(setup, allowed) {
  const [[name, secret] = ["authorization", ""], ...others] = Object.entries(setup.headerSecrets);
  const header = { name, secret };
  const changed = () => {
    setup.headerSecrets = Object.fromEntries(header.secret ? [...others, [header.name.trim(), header.secret]] : others);
  };
  return fieldRow(
    textField("Header", bind(header, "name", changed)),
    secretField("Header’s value", bind(header, "secret", changed), allowed),
  );
}

/** @param {FeedSetup} setup @param {Transport} transport @param {AllowedSources} allowed */
function sourceFields(setup, transport, allowed) {
  const login = [
    textField("User name", bind(setup, "username"), { required: transport === "sftp" }),
    secretField("Password", bind(setup, "passwordSecret"), allowed),
  ];
  if (transport === "web") {
    return [addressFields(setup, allowed, "https://host/feed.xml"), fieldRow(login), headerFields(setup, allowed)];
  }
  const files = [
    textField("Files", bind(setup, "files"), { hint: "Such as products-*.csv" }),
    checkField("Take only the newest file", bind(setup, "newestOnly")),
  ];
  if (transport === "folder") {
    const hint = `Within ${listed(allowed.folders)}.`;
    return [textField("Folder", bind(setup, "source"), { required: true, hint }), files];
  }
  return [
    addressFields(setup, allowed, "sftp://host/folder"),
    files,
    fieldRow(login, secretField("Private key", bind(setup, "privateKeySecret"), allowed)),
    textField("Server’s public key", bind(setup, "hostKey"), { required: true, placeholder: "ssh-ed25519 AAAA…" }),
  ];
}

/** @param {Record<string, string>} query */
export async function feedEditor({ name = "" }) {
  /** @type {[{ feeds: Feed[] }, AllowedSources]} */
  const [{ feeds }, allowed] = await Promise.all([call("GET /v1/feeds"), call("GET /v1/feeds/allowed")]);
  const saved = feeds.find((feed) => feed.name === name)?.setup;
  if (name && !saved) return unavailable(FEED, "This feed cannot be edited", "It is gone, or is in the settings file.");
  if (!saved && !allowed.hosts.length && !allowed.folders.length) {
    const advice = "Whoever runs Vitrine must first list them in its settings, under fetch.hosts or fetch.folders.";
    return unavailable(FEED, "No host or folder is allowed", advice);
  }

  /** @type {FeedSetup} */
  const setup = saved ?? { ...noSource(), kind: CATALOG, periodSeconds: 3_600, options: await defaultOptions() };
  /** @type {{ transport: Transport }} */
  const choice = { transport: saved ? transportOf(saved) : allowed.hosts.length ? "web" : "folder" };
  /** @type {[Transport, string, string[]][]} */
  const transports = [
    ["web", "A web address", allowed.hosts],
    ["sftp", "An SFTP server", allowed.hosts],
    ["folder", "A folder", allowed.folders],
  ];
  const offered = transports.filter(([transport, , places]) => places.length || transport === choice.transport);
  const source = varying(() => sourceFields(setup, choice.transport, allowed));
  const options = varying(() => optionFields(setup.options, setup.kind));
  const transportChanged = () => {
    Object.assign(setup, noSource());
    source.redraw();
  };
  const kindChanged = () => {
    changeKind(setup.options);
    options.redraw();
  };
  const fields = [
    choiceField("It brings", bind(setup, "kind", kindChanged), KINDS),
    choiceField(
      "From",
      bind(choice, "transport", transportChanged),
      offered.map(([transport, title]) => [transport, title]),
    ),
    source.node,
    periodField(bind(setup, "periodSeconds")),
    options.node,
  ];
  return setupScreen(FEED, { name, taken: feeds.map(({ name }) => name), setup, fields });
}
