// Runs the extension under plain Node. Each input line is {command, answers, selection}; each output line is
// something that the editor was asked to show.
const Module = require("node:module");
const path = require("node:path");
const readline = require("node:readline");

const [extension, folder] = process.argv.slice(2);
const settings = require(path.join(extension, "package.json")).contributes.configuration.properties;
const tell = (kind, value) => void console.log(JSON.stringify({ kind, value }));
const workspaceFolder = { name: path.basename(folder), uri: { scheme: "file", fsPath: folder } };
const commands = {};
let answers = [];
let provider;

function createQuickPick() {
  const on = {};
  let items;
  return {
    value: "",
    onDidChangeValue: (listener) => (on.change = listener),
    onDidAccept: (listener) => (on.accept = listener),
    onDidHide() {},
    dispose() {},
    show() {
      on.change((this.value = answers.shift()));
    },
    set items(given) {
      items = given;
      if (this.value) on.accept();
    },
    get selectedItems() {
      return items;
    },
  };
}

const vscode = {
  StatusBarAlignment: {},
  Uri: { from: (parts) => ({ toString: () => JSON.stringify(parts) }) },
  commands: { registerCommand: (name, run) => (commands[name] = run), executeCommand: (name) => commands[name]() },
  workspace: {
    workspaceFolders: [workspaceFolder],
    getWorkspaceFolder: () => workspaceFolder,
    getConfiguration: (section) => ({ get: (name) => settings[`${section}.${name}`].default }),
    registerTextDocumentContentProvider: (_, given) => (provider = given),
    onDidCloseTextDocument() {},
    openTextDocument: async (uri) => provider.provideTextDocumentContent(uri),
  },
  window: {
    createQuickPick,
    createStatusBarItem: () => ({ show() {}, set text(text) { tell("status", text); } }),
    onDidChangeActiveTextEditor() {},
    showInputBox: async () => answers.shift(),
    showQuickPick: async (items) => ((wanted) => items.find(({ label }) => label.includes(wanted)))(answers.shift()),
    showTextDocument: async (text) => tell("document", text),
    showInformationMessage: async (text) => tell("information", text),
    showErrorMessage: async (text) => tell("error", text),
  },
};

const load = Module._load;
Module._load = (name, ...rest) => (name === "vscode" ? vscode : load(name, ...rest));
require(extension).activate({ subscriptions: [] });

(async () => {
  for await (const line of readline.createInterface({ input: process.stdin })) {
    const { command, selection, ...request } = JSON.parse(line);
    const uri = { scheme: "file", fsPath: path.join(folder, "cart.py") };
    vscode.window.activeTextEditor = selection && { document: { uri, getText: () => selection } };
    answers = request.answers;
    await commands[`memhub.${command}`]();
  }
  process.exit();
})();
