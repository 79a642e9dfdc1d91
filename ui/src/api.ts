// The only file that talks to the shell. Each call is a command in src-tauri/src/commands/.
import { invoke } from "@tauri-apps/api/core";
import { listen } from "@tauri-apps/api/event";
import type { AccountFolders } from "./bindings/AccountFolders";
import type { AccountForm } from "./bindings/AccountForm";
import type { ActivityItem } from "./bindings/ActivityItem";
import type { Approved } from "./bindings/Approved";
import type { Assistant } from "./bindings/Assistant";
import type { ClientView } from "./bindings/ClientView";
import type { Code } from "./bindings/Code";
import type { Discovery } from "./bindings/Discovery";
import type { FolderChoice } from "./bindings/FolderChoice";
import type { ForumView } from "./bindings/ForumView";
import type { Grant } from "./bindings/Grant";
import type { HttpAccess } from "./bindings/HttpAccess";
import type { ImportReport } from "./bindings/ImportReport";
import type { ManualSetting } from "./bindings/ManualSetting";
import type { OAuthProvider } from "./bindings/OAuthProvider";
import type { Overview } from "./bindings/Overview";
import type { PostedItem } from "./bindings/PostedItem";
import type { RequestView } from "./bindings/RequestView";
import type { RestoreReport } from "./bindings/RestoreReport";
import type { Restored } from "./bindings/Restored";
import type { Security } from "./bindings/Security";
import type { SettingsView } from "./bindings/SettingsView";
import type { SignInForm } from "./bindings/SignInForm";
import type { TrashItem } from "./bindings/TrashItem";

export const api = {
  overview: () => invoke<Overview>("overview"),
  startService: () => invoke<null>("start_service"),
  quit: () => invoke<null>("quit"),
  takeMissed: () => invoke<Missed[]>("take_missed"),
  saveAccount: (form: AccountForm, attempt: string) => invoke<boolean>("save_account", { form, attempt }),
  removeAccount: (id: string) => invoke<null>("remove_account", { id }),
  syncNow: () => invoke<null>("sync_now"),
  connect: (assistant: Assistant) => invoke<null>("connect", { assistant }),
  disconnect: (assistant: Assistant) => invoke<null>("disconnect", { assistant }),
  httpAccess: () => invoke<HttpAccess>("http_access"),
  clients: () => invoke<ClientView[]>("clients"),
  removeClient: (name: string) => invoke<null>("remove_client", { name }),
  changeGrant: (name: string, before: Grant, after: Grant) => invoke<null>("change_grant", { name, before, after }),
  folders: () => invoke<AccountFolders[]>("folders"),
  setPaused: (paused: boolean) => invoke<null>("set_paused", { paused }),
  requests: () => invoke<RequestView[]>("requests"),
  approve: (id: string) => invoke<Approved>("approve", { id }),
  approveAll: (ids: string[]) => invoke<Approved>("approve_all", { ids }),
  reject: (id: string) => invoke<null>("reject", { id }),
  activity: (limit: number) => invoke<ActivityItem[]>("activity", { limit }),
  activityDays: () => invoke<number>("activity_days"),
  createTrashFolder: (accountId: string) => invoke<null>("create_trash_folder", { accountId }),
  trash: () => invoke<TrashItem[]>("trash"),
  restore: (id: string) => invoke<Restored>("restore", { id }),
  restoreAll: (ids: string[]) => invoke<RestoreReport>("restore_all", { ids }),
  findServer: (address: string) => invoke<Discovery>("find_server", { address }),
  serverCertificate: (host: string, port: number, security: Security) =>
    invoke<string>("server_certificate", { host, port, security }),
  serverFolders: (accountId: string) => invoke<FolderChoice[]>("server_folders", { accountId }),
  setFolders: (accountId: string, folders: string[] | null) => invoke<null>("set_folders", { accountId, folders }),
  signIn: (form: SignInForm, attempt: string) => invoke<boolean>("sign_in", { form, attempt }),
  cancelSignIn: (attempt: string) => invoke<null>("cancel_sign_in", { attempt }),
  openPage: (url: string) => invoke<null>("open_page", { url }),
  manualSettings: () => invoke<ManualSetting[]>("manual_settings"),

  forum: () => invoke<ForumView>("forum"),
  setForumEnabled: (enabled: boolean) => invoke<null>("set_forum_enabled", { enabled }),
  setForumHub: (hub: string) => invoke<null>("set_forum_hub", { hub }),
  setForumName: (name: string) => invoke<null>("set_forum_name", { name }),
  registerForum: () => invoke<null>("register_forum"),
  createForumIdentity: () => invoke<null>("create_forum_identity"),
  replaceForumIdentity: () => invoke<null>("replace_forum_identity"),
  useForumIdentity: () => invoke<null>("use_forum_identity"),
  backUpForumIdentity: () => invoke<boolean>("back_up_forum_identity"),
  setForumConnected: (assistant: Assistant, connected: boolean) =>
    invoke<null>("set_forum_connected", { assistant, connected }),
  forumPosts: (limit: number) => invoke<PostedItem[]>("forum_posts", { limit }),

  settings: () => invoke<SettingsView>("settings"),
  setSyncInterval: (minutes: number) => invoke<null>("set_sync_interval", { minutes }),
  setOauthClient: (provider: OAuthProvider, id: string, secret: string) =>
    invoke<null>("set_oauth_client", { provider, id, secret }),
  importConfig: () => invoke<ImportReport | null>("import_config"),
  diagnostics: () => invoke<string>("diagnostics"),
  eraseEverything: () => invoke<null>("erase_everything"),
  startsAtLogin: () => invoke<boolean | null>("starts_at_login"),
  setStartAtLogin: (on: boolean) => invoke<null>("set_start_at_login", { on }),
};

/** Calls back when anything on show may have changed. Resolves, once it listens, to the way to stop. */
export function onChange(callback: () => void): Promise<() => void> {
  return listen("changed", callback);
}

/** The service's Problem, or a failure on the way to it. */
export interface Fault {
  code: Code | "unexpected";
  message: string;
}

/** What came of work whose window was closed first. */
interface Missed {
  title: "outcome.approval_failed" | "outcome.restore_failed" | "outcome.too_late";
  fault: Fault | null;
}

export function toFault(error: unknown): Fault {
  const isProblem = typeof error === "object" && error !== null && !(error instanceof Error) && "code" in error;
  return isProblem ? (error as Fault) : { code: "unexpected", message: String(error) };
}
