// Generated from the Rust types by `UPDATE_TYPES=1 cargo test -p recall-app --bins`.

export type Commands = {
  glance: () => Glance,
  resolve: (input: { repo: string, file: string }) => Resolved,
  tell: (input: { chat: string, text: string }) => Told,
  answer: (input: { id: number, allows: boolean }) => null,
  continue_chat: (input: { chat: string, agent: Agent }) => null,
  limits: () => Array<Limit>,
  overlap_changes: (input: { repo: string, file: string }) => Array<FileChange>,
  changes: (input: { chat: string, turns: Turns | null }) => ChatChanges,
  commit_changes: (input: { chat: string, options: CommitOptions }) => Array<ChangesCommitted>,
  undo_changes: (input: { chat: string, turns: Turns | null, unsure: Unsure | null }) => ChangesUndone,
  timelines: () => Array<Timeline>,
  snapshots: () => Array<Snapshot>,
  versions: (input: { file: string }) => Array<FileVersion>,
  snapshot_diff: (input: { id: KeptId, file: string | null }) => Array<SnapshotDiff>,
  restore_snapshot: (input: { id: KeptId, options: RestoreOptions }) => Restored,
  dismiss_snapshot: (input: { id: number }) => null,
  landable: () => Array<Landable>,
  plan_landing: (input: { options: LandOptions }) => Landing,
  chat_costs: (input: { chats: Array<ChatId> }) => { [key in string]: CostRow },
  land: (input: { options: LandOptions }) => Landing,
  land_progress: (input: { repo: string }) => LandProgress | null,
  stop_landing: (input: { repo: string }) => boolean,
  send_back: (input: { repo: string, into: string, held: HeldBranch }) => SentBack,
  remove_worktree: (input: { folder: string }) => RemovedWorktree,
  progress: () => IndexProgress | null,
  search: (input: { query: SearchRequest }) => SearchResults,
  show: (input: { chat: string, from: number | null }) => ChatView,
  chat_length: (input: { chat: string }) => number,
  recap: (input: { chat: string }) => Recap,
  handoff: (input: { chat: string }) => string,
  rename: (input: { chat: string, title: string }) => null,
  receipts: (input: { chat: string }) => Array<Receipt>,
  mute_item: (input: { id: string, muted: boolean }) => null,
  resume_chat: (input: { chat: string }) => null,
  forget_preview: (input: { chat: string }) => ForgetPlan,
  forget: (input: { chat: ChatId, notes: boolean }) => null,
  notes: (input: { query: NoteQuery }) => NoteList,
  banks: () => NoteList,
  begin_bank: (input: { form: BankForm }) => BankStep,
  draft_bank: (input: { step: number }) => BankStep,
  save_bank: (input: { step: number }) => NoteView,
  note: (input: { id: string }) => NoteView,
  edit_note: (input: { id: string, body: string, revision: string }) => NoteView,
  add_rule: (input: { rule: NewRule }) => NoteView,
  rule_caveat: (input: { note: string, text: string }) => string | null,
  just_learned: () => Array<Learned>,
  undo_rule: (input: { rule: string }) => Undone,
  suggestions: () => Array<Suggestion>,
  accept_suggestion: (input: { id: string }) => NoteView,
  dismiss_suggestion: (input: { id: string }) => null,
  delete_note: (input: { id: string }) => null,
  mute: (input: { target: string, muted: boolean }) => NoteView,
  rule_evidence: (input: { note: string, rule: string }) => RuleEvidence | null,
  note_history: (input: { limit: number }) => Array<NotesRevision>,
  dream: () => DreamReport,
  dreams: (input: { limit: number }) => Array<DreamReport>,
  model_status: () => ModelStatus,
  model_offers: () => Array<ModelOffer>,
  preview_model: (input: { choice: ModelChoice }) => ModelView,
  test_model: (input: { choice: ModelChoice }) => ModelTest,
  choose_model: (input: { choice: ModelChoice }) => ModelTest | null,
  clear_model: () => null,
  cost: (input: { query: CostQuery }) => CostReport,
  chat_commits: (input: { chat: string }) => Array<CommitSummary>,
  projects: () => Array<ProjectActivity>,
  doctor: () => Array<DoctorRow>,
  setup: (input: { choices: SetupChoices, dry_run: boolean }) => SetupPlan,
  python_history: () => ImportReport | null,
  finish_setup: (input: { answers: WizardAnswers }) => SetupOutcome,
  skip_setup: () => null,
  connect: (input: { root: string, repoint: boolean, dry_run: boolean }) => ConnectionReport,
  disconnect: (input: { root: string, dry_run: boolean }) => ConnectionReport,
  private_spans: () => Array<PrivateSpan>,
  private_on: (input: { target: PrivateTarget }) => Array<PrivateSpan>,
  private_off: (input: { target: PrivateTarget }) => Array<PrivateSpan>,
  pause: (input: { length: string | null }) => null,
  unpause: () => null,
  held_passages: () => Array<HeldPassage>,
  release_held: (input: { chat: string, seq: number }) => number,
  settings: () => Settings,
  coordination_rules: () => CoordinationRules,
  apply_preset: (input: { preset: Preset }) => null,
  set_rule: (input: { situation: Situation, rule: Rule }) => null,
  set_autopilot: (input: { on: boolean }) => null,
  set_login: (input: { on: boolean }) => null,
  set_notifications: (input: { on: boolean }) => null,
  set_answering: (input: { on: boolean }) => null,
  set_nightly: (input: { on: boolean }) => null,
  set_budget: (input: { usd: Amount }) => null,
  set_shortcut: (input: { keys: string }) => null,
  sync_status: () => SyncStatus,
  set_up_sync: (input: { form: StoreForm, key: string | null }) => null,
  sync_key: () => string,
  set_notes_remote: (input: { remote: string | null }) => null,
  leave_sync: () => null,
  sync: () => SyncReport,
  about: () => About,
  open_main: (input: { destination: Destination }) => null,
  take_destination: () => Destination | null,
  open_setup: () => null,
  hold_window: (input: { has_draft: boolean }) => null,
  close_window: () => null,
  open_link: (input: { address: string }) => null,
};

export type Events = { changed: Topic, navigate: null, popover_opened: null, close_refused: null };

export const AGENT_TITLES: Record<Agent, string> = {
  "claude": "Claude Code",
  "codex": "Codex",
  "cursor": "Cursor",
  "gemini": "Gemini CLI",
  "opencode": "OpenCode",
  "pi": "Pi",
  "copilot": "Copilot CLI",
  "hermes": "Hermes",
  "workbuddy": "WorkBuddy",
  "dsh": "DeepSeek Harness",
  "vscode": "Copilot in VS Code",
  "cline": "Cline",
  "roo": "Roo Code",
  "kilo": "Kilo Code",
  "antigravity": "Antigravity",
  "qwen": "Qwen Code",
  "kimi": "Kimi Code",
  "goose": "Goose",
  "droid": "Droid",
  "amp": "Amp",
  "chatgpt": "ChatGPT",
  "claude-ai": "Claude.ai",
};

export type About = { version: string, home: string, config: string, };

export type Agent = "claude" | "codex" | "cursor" | "gemini" | "opencode" | "pi" | "copilot" | "hermes" | "workbuddy" | "dsh" | "vscode" | "cline" | "roo" | "kilo" | "antigravity" | "qwen" | "kimi" | "goose" | "droid" | "amp" | "chatgpt" | "claude-ai";

/**
 * A number that is zero or more.
 */
export type Amount = number;

/**
 * Any standard error converts with `?`; [`Context`] then puts what was being done in front of it.
 */
export type ApiError = { kind: ErrorKind, message: string, cause: string | null, hint: string | null, };

export type AppSettings = { notifications: boolean,
/**
 * Permission requests can be approved and denied in the app.
 */
answering: boolean,
/**
 * The keys that open search from any program. Empty means none.
 */
shortcut: string,
/**
 * The wizard was finished or declined, so it no longer opens by itself.
 */
setup_done: boolean, };

/**
 * A request that can be answered now.
 */
export type Approval = {
/**
 * The app gives it, and never twice.
 */
id: number, chat_id: ChatId, tool: string,
/**
 * Whole and unredacted, since the person must see what they allow.
 */
text: string, };

/**
 * When the person's message reaches a chat.
 */
export type Arrival = "now" | "next_step" | "after_answer" | "next_prompt" | "if_resumed";

export type Artifacts = {
/**
 * Relative to the chat's folder, where they are inside it.
 */
files: Array<string>, commands: Array<string>, commits: Array<string>, };

export type BankForm = { name: string,
/**
 * The bank exists, and its own sources are read again unless others are given.
 */
is_update: boolean, chats: Array<string>, folder: string | null,
/**
 * A preset's name, or the person's words.
 */
focus: string | null, no_model: boolean, };

export type BankStep = { "kind": "plan", number: number,
/**
 * Their titles.
 */
chats: Array<string>, files: Array<string>,
/**
 * With none, no model is called.
 */
model: ModelView | null, } | { "kind": "draft", number: number, body: string, diff: string, is_changed: boolean, };

export type BranchBreak = {
/**
 * With `line`, where the use is.
 */
file: string, line: number, name: string,
/**
 * Words that follow the name, such as "was removed".
 */
what: string,
/**
 * The one with the use, then the one with the change. Either may be the target.
 */
branches: Array<string>, };

export type BranchChat = { id: ChatId, title: string, state: ChatState, };

export type BranchConflict = { file: string,
/**
 * Two, of which one may be the target.
 */
branches: Array<string>, };

export type BriefKind = "note" | "chat" | "rule" | "handoff" | "report";

export type BriefOccasion = "start" | "prompt" | "read" | "failure" | "compaction" | "exploration";

export type CallOutcome = "succeeded" | "failed" | "refused" | "interrupted" | "unknown";

export type CardStatus = "done" | "partial" | "blocked" | "interrupted";

export type ChangesCommitted = { checkout: string, sha: string, files: Array<string>, };

export type ChangesUndone = { files: Array<string>,
/**
 * The snapshot that brings them back.
 */
snapshot: number, };

/**
 * New code of one chat that another's change breaks.
 */
export type ChatBreak = { repo: string,
/**
 * With `line`, where the use is.
 */
file: string, line: number, name: string,
/**
 * Words that follow the name, such as "was removed".
 */
what: string, new_name: string | null, defined_in: string,
/**
 * The chat that wrote the use.
 */
chat_id: ChatId,
/**
 * The chat that made the change.
 */
by: ChatId,
/**
 * It is broken already, and not only after a merge.
 */
same_checkout: boolean, branches: Array<string>, level: Level, };

export type ChatChanges = { chat_id: ChatId, title: string,
/**
 * The first and the last turn that these changes are of. Absent for all of its open lines.
 */
turns: [number, number] | null, files: Array<FileChange>, };

/**
 * Written `<agent>:<native id>`. No path is part of it, because agents move and compress their files.
 */
export type ChatId = string;

export type ChatMessage = {
/**
 * The place in the chat. It never changes, and is the same with and without tools.
 */
seq: number, role: ChatRole,
/**
 * What was said. For a `tool` row, the call and its output, or the diff, as plain text.
 */
text: string, sent_at: number | null,
/**
 * Why agents do not get this row.
 */
held?: HeldReason, detail?: MessageDetail,
/**
 * The person rewound the chat to before this row.
 */
abandoned?: boolean, };

/**
 * Which chats, as the person writes it.
 */
export type ChatQuery = { agent?: Agent,
/**
 * A project's name, a folder, or `id:` and its id.
 */
project?: string, since?: string, until?: string, limit?: number, };

export type ChatRole = "user" | "assistant" | "tool" | "harness";

/**
 * What a chat is doing, in the order in which that needs the person.
 */
export type ChatState = "waiting" | "working" | "idle" | "ended";

export type ChatSummary = { chat_id: ChatId, agent: Agent,
/**
 * The chat's title, or else how it began.
 */
title: string, project: string | null, folder: string | null, branch: string | null,
/**
 * Local `YYYY-MM-DD HH:MM`.
 */
updated: string, updated_at: number, messages: number, first_prompt: string | null,
/**
 * The agent's file is gone, so the archive has the only copy.
 */
restored: boolean,
/**
 * The machine that it began on, unless that is this one.
 */
machine: string | null, };

export type ChatView = { chat_id: ChatId, agent: Agent,
/**
 * The chat's title, or else how it began.
 */
title: string, has_title: boolean, root: string, restored: boolean,
/**
 * The machine that it began on, unless that is this one.
 */
machine: string | null, project: string | null, folder: string | null, branch: string | null, updated: string, started_at: number, updated_at: number, parent: ChatId | null, forked_from: ChatId | null, subagents: Array<ChatSummary>, messages: Array<ChatMessage>, };

export type CommitOptions = { message: string, unsure: Unsure | null,
/**
 * Skip the `pre-commit` and `commit-msg` hooks.
 */
no_verify: boolean, };

export type CommitSummary = { sha: string, subject: string,
/**
 * Local `YYYY-MM-DD HH:MM`.
 */
date: string, repo: string, };

export type ConnectionOutcome = "changed" | "unchanged" | "failed" | "skipped" | "waiting";

/**
 * One of the ways in which an agent reaches Recall.
 */
export type ConnectionPart = "mcp" | "hook" | "skill" | "permissions" | "memory" | "statusline";

export type ConnectionReport = {
/**
 * The `recall` that entries run.
 */
program: string, dry_run: boolean, roots: Array<RootReport>, };

/**
 * The rules that hold wherever no override applies.
 */
export type CoordinationRules = { rules: { [key in Situation]?: Rule },
/**
 * The preset that they amount to, if any.
 */
preset: Preset | null, presets: Array<PresetChoice>, };

/**
 * A word that no chat holds, and the one that was searched for in its place.
 */
export type Correction = { typed: string, used: string, };

export type CostBy = "day" | "week" | "month" | "project" | "agent" | "model" | "chat" | "commit";

export type CostQuery = { by: CostBy,
/**
 * Divides each row again, as for a stacked bar.
 */
split?: CostBy,
/**
 * Its times select calls, not chats. Its limit keeps the latest periods, or the dearest rows.
 */
chats: ChatQuery,
/**
 * Only this chat and its subagents.
 */
chat?: string, };

export type CostReport = {
/**
 * Periods in order of time, and anything else dearest first.
 */
rows: Array<CostRow>,
/**
 * How many rows the limit left out. The total includes them.
 */
more_rows: number, total: CostRow,
/**
 * The part of the total that Recall's own model calls make up.
 */
own: Spend | null,
/**
 * The models that have no price.
 */
unpriced: Array<string>,
/**
 * How many chats their agents recorded no usage for. If no other chat has any, the total has no dollars.
 */
chats_without_usage: number,
/**
 * What the dollars mean, in a sentence.
 */
basis: string, };

export type CostRow = { key: string,
/**
 * A chat's title, a commit's subject, an agent's name, or else the key.
 */
label: string, parts: Array<CostRow>,
/**
 * Without cached tokens.
 */
input: number, cache_read: number, cache_write: number,
/**
 * With reasoning.
 */
output: number,
/**
 * Null if none of the tokens has a price.
 */
usd: number | null,
/**
 * The tokens that `usd` leaves out, because their model has no price.
 */
unpriced_tokens: number, };

/**
 * A place in the main window.
 */
export type Destination = { "view": "now" } | { "view": "land" } | { "view": "chats", chat?: ChatId, query?: string, project?: string,
/**
 * The message of `chat` to scroll to.
 */
seq?: number, } | { "view": "memory", note?: string, } | { "view": "costs" } | { "view": "projects" } | { "view": "roots" } | { "view": "settings" };

/**
 * Whether each part is installed. It is null where the agent has no such part.
 */
export type DoctorParts = { mcp: boolean | null, hook: boolean | null, skill: boolean | null, };

export type DoctorProblem = { message: string, remedy: string,
/**
 * Present when Recall can apply the remedy itself.
 */
action: Remedy | null, };

export type DoctorRow = {
/**
 * The last row is `recall`, for our own health.
 */
root: string, agent: Agent | null, path: string, state: RootState,
/**
 * Why the root is skipped or waiting.
 */
reason: string | null,
/**
 * Every part is installed and runs this Recall. The agent may still wait for trust or approval.
 */
connected: boolean, parts: DoctorParts, needs_trust: boolean, needs_approval: boolean,
/**
 * Who is signed in, masked.
 */
account: string | null,
/**
 * Whether the chats are the person's own.
 */
mine: boolean, chats: number, indexed_at: number | null,
/**
 * Lines of transcripts that were torn or past a limit.
 */
skipped_lines: number,
/**
 * Records of a type that this release does not know. They are archived all the same.
 */
unknown_records: number,
/**
 * The days after which an employer requires these chats to be erased.
 */
retention_limit_days: number | null, others: Array<OtherEntry>,
/**
 * In the last row, how each agent's hooks have gone.
 */
hooks: Array<HookHealth>,
/**
 * In the last row, the versions of working files.
 */
kept: KeptWork | null, problems: Array<DoctorProblem>, };

export type DreamReport = { started_at: number, ended_at: number, model: string, chats_read: number,
/**
 * The chats that are left for later runs.
 */
chats_unread: number, candidates_found: number,
/**
 * Those that the chat did not bear out, or that held only for its task.
 */
candidates_dropped: number, candidates_waiting: number, rules_added: number, rules_confirmed: number, rules_refined: number, rules_retired: number,
/**
 * The names that were found to mean the same as another.
 */
aliases_added: number,
/**
 * Why answers were of no use, each with how often.
 */
failures: { [key in string]: number }, stopped: DreamStop | null, spending: Spending,
/**
 * The commit in the notes folder, if anything changed.
 */
commit: string | null,
/**
 * The notes that were left alone.
 */
problems: Array<NoteProblem>, };

/**
 * Why a run left work for the next.
 */
export type DreamStop = { reason: DreamStopReason, message: string, };

export type DreamStopReason = "budget" | "batch_pending" | "out_of_credit" | "unavailable";

export type EditOperation = "add" | "update" | "delete" | "move";

/**
 * What callers branch on. They never read the text.
 */
export type ErrorKind = "invalid" | "not_found" | "refused" | "failed";

export type Fate = { kind: FateKind,
/**
 * The files that this is true of, from the top of the checkout.
 */
files: Array<string>, };

export type FateKind = "reverted" | "never_landed" | "rewritten";

/**
 * One chat's part of one file.
 */
export type FileChange = { chat_id: ChatId, checkout: string, file: string, added: number, removed: number,
/**
 * A unified diff. It is empty if the chat has changed nothing yet, or only the file's mode.
 */
diff: string,
/**
 * The lines in it that may not be the chat's, such as `10-12, 40`.
 */
unsure: string,
/**
 * A commit leaves it out, because it is ignored or outside git.
 */
left_out: boolean, };

/**
 * What a file held at one time.
 */
export type FileVersion = { id: KeptId, at: number,
/**
 * The chat that made it, if one did.
 */
chat_id: ChatId | null, turn: number | null,
/**
 * Only timing points to that chat.
 */
unsure: boolean, what: VersionKind, };

/**
 * What forgetting removes, and what it cannot reach.
 */
export type ForgetPlan = { chats: Array<ChatSummary>, subagents: number, project: string | null,
/**
 * The agents' own files, which stay.
 */
files: Array<string>,
/**
 * The notes that cite one of the chats, which stay.
 */
notes: Array<string>,
/**
 * Forks, which may repeat what was said, and stay.
 */
forks: Array<ChatId>,
/**
 * The files of which a snapshot has the only copy of some work, which goes too.
 */
only_copies: Array<string>, };

export type FoundChat = { chat_id: ChatId, agent: Agent, title: string, project: string | null, branch: string | null,
/**
 * The machine that it began on, unless that is this one.
 */
machine: string | null,
/**
 * In local time.
 */
updated: string, updated_at: number, messages: number,
/**
 * The passages that match, in its subagents too. Of a very long chat, only the best parts are counted.
 */
matches: number,
/**
 * That of the best hit, or the title if nothing else matched.
 */
snippet: string,
/**
 * Best first.
 */
hits: Array<SearchHit>,
/**
 * What has become of its changes, if they are no longer in the code.
 */
fate: Fate | null, };

/**
 * The answer to "does anything need me?".
 */
export type Glance = { headline: string, status: Status,
/**
 * The permission requests that a click can answer.
 */
approvals: Array<Approval>,
/**
 * Nothing that is said in any chat is being stored.
 */
paused: boolean, paused_until: number | null, };

export type HeldBranch = { branch: string,
/**
 * Words that follow the branch's name.
 */
reason: string,
/**
 * The end of what a failed check printed.
 */
output: string | null, };

export type HeldPassage = { chat_id: ChatId, title: string,
/**
 * With the chat's id, this names the passage.
 */
seq: number, reason: HeldReason,
/**
 * Characters that cannot be seen are written out, as in `<U+200B>`.
 */
text: string, };

export type HeldReason = "hidden_unicode" | "instructions" | "data_link";

/**
 * How one agent's hooks have gone.
 */
export type HookHealth = { agent: Agent, calls: number, mean_ms: number, slowest_ms: number, last_at: number | null,
/**
 * In the last day.
 */
failures: number, last_failure: string | null, };

export type ImportKind = "bundle" | "python_package" | "conversations" | "memory_files" | "index";

/**
 * What an import would do, or did. Chats are counted without their subagents.
 */
export type ImportReport = { path: string, kind: ImportKind, applied: boolean,
/**
 * The account that exported a bundle, and when.
 */
made_by: string | null, made_at: number | null, chats: number, subagents: number, by_agent: { [key in Agent]?: number }, by_project: { [key in string]: number },
/**
 * When the first and the last chat began.
 */
first_at: number | null, last_at: number | null, new_chats: number,
/**
 * They are here already, and they or their subagents gain something.
 */
grown_chats: number, known_chats: number,
/**
 * They stay out.
 */
forgotten_chats: number,
/**
 * Records that stay out because they fall in a private span.
 */
private_records: number, new_digests: number, new_notes: number, changed_notes: number,
/**
 * Entries for `projects.yaml`.
 */
new_projects: number, new_bans: number,
/**
 * Private spans that are new here or end earlier, and how many of those are still in force.
 */
private_spans: number, spans_in_force: number, mutes: number,
/**
 * Held passages that may reach agents afterwards.
 */
released_passages: number,
/**
 * Chats of this machine that the input has forgotten, and that are erased.
 */
erased: Array<ChatId>, warnings: Array<string>, };

export type IndexProgress = { files_done: number, files: number, bytes_done: number, bytes: number, };

/**
 * A snapshot's number, or a version's with a `v` in front.
 */
export type KeptId = number | string;

/**
 * What the store of versions holds.
 */
export type KeptWork = { versions: number, snapshots: number, bytes: number,
/**
 * Past this many bytes, the oldest make way.
 */
room: number, };

/**
 * Where a key is kept. The key itself is never in the config.
 */
export type KeySource = string;

export type LandBranch = { branch: string, commit: string, chats: Array<BranchChat>, commits: number, files: number, added: number, removed: number,
/**
 * The linked worktree that has it checked out.
 */
worktree: string | null,
/**
 * The files in which its chats have uncommitted lines, which do not land.
 */
uncommitted: number, };

export type LandOptions = {
/**
 * A folder in the repository.
 */
repo: string,
/**
 * Branches or chats. With none, the unmerged branches that chats worked on.
 */
names: Array<string>, into?: string,
/**
 * The commit that the target was at in the plan which the person agreed to.
 */
from?: string, check?: string, };

/**
 * What a landing is doing.
 */
export type LandProgress = { branch: string, is_checking: boolean, done: number, total: number, };

/**
 * A repository in which chats have left unmerged branches.
 */
export type Landable = { repo: string,
/**
 * Changes whenever one of the branches or their target does.
 */
stamp: string, };

/**
 * A plan for landing branches, or what came of it.
 */
export type Landing = { repo: string, into: string,
/**
 * The commit that the target was at.
 */
from: string,
/**
 * What has to pass after each branch. A plan does not run it.
 */
check: string | null,
/**
 * All that were considered, in the order in which they are tried.
 */
branches: Array<LandBranch>,
/**
 * Those that land.
 */
order: Array<string>, held: Array<HeldBranch>, conflicts: Array<BranchConflict>, breaks: Array<BranchBreak>,
/**
 * Why it ended early.
 */
stopped: string | null, };

export type Learned = {
/**
 * `NOTE:RULE`
 */
id: string, note_id: string, text: string,
/**
 * The project's name, or `general`.
 */
place: string, said_by: SaidBy, learned_at: number, };

/**
 * How much the person is needed.
 */
export type Level = "none" | "watch" | "act";

export type Likeness = "ticket" | "request";

/**
 * One window of one account's plan.
 */
export type Limit = { agent: Agent,
/**
 * The root's name.
 */
root: string, window_minutes: number,
/**
 * Such as `5 hours` or `Week`.
 */
window: string, used_percent: number, resets_at: number,
/**
 * When the agent last heard this from its server.
 */
seen_at: number,
/**
 * When the window's average pace so far uses it up, if that is before it resets.
 */
runs_out_at: number | null, pressure: Pressure,
/**
 * The chats that used most in this window, where they were asked for.
 */
chats: Array<LimitShare>, };

export type LimitShare = { chat_id: ChatId, title: string,
/**
 * Of what this machine's chats used of the account in the window, weighed by list prices.
 */
percent: number, };

/**
 * What can be done about a chat whose plan is used up.
 */
export type Limited = { until: number,
/**
 * The other agents in use here that are near no limit, those that are known to have room first.
 */
continue_in: Array<Agent>, };

export type LocalServer = "ollama" | "openai";

/**
 * Work that was destroyed, and that is still missing from its files.
 */
export type Lost = {
/**
 * The snapshot that brings it back.
 */
snapshot: number, files: Array<string>,
/**
 * The first of `chats`. Absent if the work is the person's alone.
 */
chat_id: ChatId | null,
/**
 * The chats whose work it is.
 */
chats: Array<ChatId>,
/**
 * Some of it is the person's.
 */
persons: boolean,
/**
 * The chat that destroyed it, if it was one.
 */
by: ChatId | null,
/**
 * Such as `git reset --hard`.
 */
cause: string, at: number, };

export type MessageDetail = { "kind": "other_chat" } | { "kind": "call", name: string, input: string, outcome: CallOutcome, exit_code: number | null, output: string, } | { "kind": "edit", path: string, operation: EditOperation, moved_to: string | null, diff: string, } | { "kind": "commit", sha: string, branch: string | null, };

export type ModelBilling = "tokens" | "plan" | "free";

export type ModelChoice = {
/**
 * `provider:name[@effort]`, or `A+B`.
 */
spec: string, base_url?: string, server?: LocalServer,
/**
 * A key to keep. It goes where `api_key` says, or else to the keyring, or to a private file where there is none.
 */
key?: string, api_key?: KeySource, price?: [number, number],
/**
 * A spec. An empty one removes the fallback.
 */
fallback?: string, skip_test?: boolean, };

/**
 * A provider that the person can choose.
 */
export type ModelOffer = { provider: ModelProvider, title: string,
/**
 * What it costs, in a sentence or two.
 */
cost: string,
/**
 * The model to suggest. Absent where the person has to name one.
 */
default_name: string | null, needs_key: boolean, needs_address: boolean,
/**
 * Its program is installed, or its key is in the environment.
 */
is_at_hand: boolean, };

export type ModelProvider = "claude" | "chatgpt" | "anthropic" | "openai" | "openrouter" | "local" | "custom";

export type ModelStatus = {
/**
 * Absent until one is chosen.
 */
model: ModelView | null, consolidate: ModelView | null, fallback: ModelView | null, api_key: KeySource | null, max_usd: number, max_calls: number, max_minutes: number,
/**
 * The local time of the engine's nightly run, unless that is off.
 */
nightly: string | null, is_running: boolean, last_run: DreamReport | null, };

export type ModelTest = { spending: Spending, notices: Array<string>, };

export type ModelView = { spec: string, provider: ModelProvider, billing: ModelBilling, host: string,
/**
 * A sentence that says where chat text goes.
 */
destination: string,
/**
 * Dollars for a million tokens of input, and of output.
 */
price: [number, number] | null, };

export type NewRule = { text: string,
/**
 * The note to add it to. With none, it joins or starts the note called `title`.
 */
note?: string, title?: string, type?: NoteType,
/**
 * A name or a folder. With none, the note is a general one.
 */
project?: string, };

export type NoteList = { notes: Array<NoteView>,
/**
 * The files that cannot be read as notes.
 */
problems: Array<NoteProblem>, };

/**
 * A file that was left alone.
 */
export type NoteProblem = { path: string, problem: string, };

export type NoteQuery = {
/**
 * Words to search for. With none, every note is listed.
 */
words?: string,
/**
 * A name or a folder. The general notes are always included.
 */
project?: string, type?: NoteType,
/**
 * Also the notes that are retired, superseded or expired.
 */
archived?: boolean, limit?: number, };

export type NoteReach = "everywhere" | "context";

export type NoteRule = { id: string, text: string, active: boolean, muted: boolean, said_by: SaidBy, first_seen: string | null, last_seen: string | null, sources: Array<string>, evidence: string | null, retired: string | null, reason: string | null, replaced_by: string | null,
/**
 * The file or name that it is about and that is gone. While that is so, no agent is given the rule.
 */
stale: string | null, };

export type NoteScope = "global" | "project" | "unfiled" | "bank";

export type NoteStatus = "active" | "superseded" | "expired" | "retired";

export type NoteType = "preference" | "fact" | "decision" | "lesson" | "open";

export type NoteView = { id: string, type: NoteType, scope: NoteScope, title: string,
/**
 * The project's key.
 */
project: string | null,
/**
 * The project's name, or `general` or `unfiled` with the context.
 */
place: string, reach: NoteReach | null, status: NoteStatus, muted: boolean, updated: string | null, path: string,
/**
 * Hand this back with an edited body.
 */
revision: string,
/**
 * Markdown. An agent's view has one only for a context bank, and only with the rules that it may see.
 */
body: string, rules: Array<NoteRule>, };

/**
 * One commit.
 */
export type NotesRevision = { commit: string, committed_at: number, message: string, changes: Array<RuleChange>, };

export type OtherEntry = { part: ConnectionPart, file: string,
/**
 * Absent for something under our name that runs no `recall`.
 */
program: string | null, };

/**
 * Chats with open changes to one file.
 */
export type Overlap = {
/**
 * The same for as long as the overlap lasts.
 */
id: string,
/**
 * The repository's main checkout, or the folder of a file outside git.
 */
repo: string, file: string, sessions: Array<ChatId>, same_checkout: boolean, branches: Array<string>,
/**
 * The changes are to the same lines of one working copy, or would not merge.
 */
conflict: boolean,
/**
 * The worst between any two of the chats.
 */
situation: Situation, level: Level,
/**
 * Oldest first.
 */
messages: Array<OverlapMessage>,
/**
 * For each chat, a text that the person can paste into it.
 */
notes: { [key in ChatId]: string },
/**
 * When the person pressed Resolve.
 */
sent_at: number | null, };

export type OverlapMessage = { at: number,
/**
 * A chat's id, or `person` for Resolve.
 */
from: string, to: ChatId, text: string,
/**
 * Absent while the message is queued.
 */
delivered_at: number | null, };

export type PathLink = { path: string, target: string, };

export type Preset = "recommended" | "hands-off" | "tell" | "off";

export type PresetChoice = { name: Preset, description: string, };

export type Pressure = "room" | "near" | "reached";

/**
 * The stricter mode is the greater.
 */
export type PrivateMode = "read-only" | "full";

export type PrivateSpan = { mode: PrivateMode, started_at: number,
/**
 * Absent while it lasts until it is turned off.
 */
ends_at: number | null, } & ({ "scope": "all" } | { "scope": "chat", "target": ChatId } | { "scope": "project", "target": string });

/**
 * Which chats, as the person names them.
 */
export type PrivateTarget = { "scope": "all" } | { "scope": "chat", "target": string | null } | { "scope": "project", "target": string | null };

export type ProjectActivity = {
/**
 * The id in `projects.yaml`, or else the remote or folder.
 */
id: string, name: string, kind: ProjectKind | null, status: ProjectStatus | null,
/**
 * The project that this one grew out of.
 */
from: string | null,
/**
 * Over all time, without subagents.
 */
chats: number, by_agent: { [key in Agent]?: number }, folders: Array<string>, last_at: number | null,
/**
 * The chats that started in each month of the window, by `YYYY-MM`.
 */
months: { [key in string]: number }, };

export type ProjectKind = "work" | "personal";

export type ProjectStatus = "active" | "paused" | "done" | "dropped";

export type Recap = { chat_id: ChatId, agent: Agent, title: string, project: string | null, updated_at: number,
/**
 * The model that wrote the card. With none, it is in the chat's own words.
 */
written_by: string | null,
/**
 * What has become of its changes, if they are no longer in the code. Lists of cards do not look.
 */
fate: Fate | null,
/**
 * What the chat is listed by if it has no title.
 */
headline: string,
/**
 * What was asked.
 */
task: string, status: CardStatus,
/**
 * How it ended.
 */
outcome: string,
/**
 * What was found and done on the way.
 */
method: Array<string>,
/**
 * The functions, types and topics that it kept coming back to.
 */
entities: Array<string>, artifacts: Artifacts, next: Array<string>, };

export type Receipt = { at: number, occasion: BriefOccasion,
/**
 * The start of the prompt, or the file or error, that it answered.
 */
cue: string,
/**
 * An estimate.
 */
tokens: number,
/**
 * How long the whole hook took.
 */
ms: number, items: Array<ReceiptItem>, };

export type ReceiptItem = {
/**
 * What `briefs::mute_item` takes: a note's or a chat's id, or a file's path.
 */
id: string, kind: BriefKind, title: string, text: string, note_id: string | null, chat_id: ChatId | null, muted: boolean, };

export type Remedy = "install" | "repoint";

export type RemovedWorktree = { folder: string,
/**
 * Has its ignored files, if there were any.
 */
snapshot: number | null,
/**
 * Why it is still there.
 */
kept: string | null, };

export type Resolved = {
/**
 * How many chats were written to just now.
 */
sent: number,
/**
 * How many of them are idle and were not woken.
 */
asleep: number, sent_at?: number,
/**
 * Why nothing was sent.
 */
reason?: string, };

export type RestoreOptions = {
/**
 * Restore this file alone.
 */
file?: string,
/**
 * Work out what would happen and change nothing.
 */
dry_run: boolean,
/**
 * Where newer work is on the same lines, take the snapshot's. The newer work goes into a snapshot of its own.
 */
force: boolean, };

export type RestoreOutcome = "unchanged" | "restored" | "merged" | "replaces" | "not_kept";

export type Restored = { id: KeptId, files: Array<RestoredFile>,
/**
 * The snapshot of the newer work that was replaced.
 */
replaced_in: number | null,
/**
 * The branch that the snapshot was taken on, if another is checked out now.
 */
taken_on: string | null, };

export type RestoredFile = { path: string, outcome: RestoreOutcome,
/**
 * The kept work was to delete the file.
 */
deletes: boolean, };

export type RetentionOffer = { root: string, days: number, proposed_days: number, };

export type RootReport = { root: string, agent: Agent, path: string, outcome: ConnectionOutcome,
/**
 * Why the root is skipped or waiting.
 */
reason: string | null, files: Array<SettingsChange>,
/**
 * What was left alone because it is not this Recall's.
 */
others: Array<OtherEntry>,
/**
 * What the person still has to do in the agent.
 */
next_steps: Array<string>, problems: Array<ApiError>, };

export type RootState = "connected" | "trust pending" | "approval pending" | "not connected" | "skipped" | "waiting" | "healthy" | "needs attention";

/**
 * From the mildest to the strictest.
 */
export type Rule = "off" | "tell" | "worktree" | "ask";

export type RuleChange = { change: RuleChangeKind, note_id: string, title: string, rule_id: string, text: string,
/**
 * The wording that a refined rule replaced.
 */
before: string | null, };

export type RuleChangeKind = "added" | "confirmed" | "refined" | "retired" | "deleted" | "muted" | "unmuted";

/**
 * Where a rule's evidence stands.
 */
export type RuleEvidence = { chat_id: ChatId, seq: number, };

export type SaidBy = "developer" | "agent" | "unverified";

/**
 * Two live chats that seem to do the same job.
 */
export type SameTask = { repo: string, sessions: Array<ChatId>, same: Likeness, };

export type SearchHit = {
/**
 * The found chat, or the subagent of it in which the hit is.
 */
chat_id: ChatId, seq: number, role: SearchRole,
/**
 * One line, with the matches inside `«»`.
 */
snippet: string,
/**
 * Given in [`SearchMode::Errors`].
 */
failure?: ToolFailure, };

export type SearchMode = "words" | "meaning" | "regex" | "errors" | "latest";

export type SearchRequest = { query: string,
/**
 * Other phrasings of the query. A chat's scores for all of them are added.
 */
alternatives?: Array<string>, mode?: SearchMode,
/**
 * The last word may be unfinished.
 */
as_you_type?: boolean, agent?: Agent,
/**
 * A project's name or folder.
 */
project?: string, since?: string, until?: string, role?: SearchRole,
/**
 * Ids of chats to leave out with their subagents, or the starts of such ids.
 */
exclude?: Array<string>, limit?: number, };

export type SearchResults = {
/**
 * Best first.
 */
chats: Array<FoundChat>, corrections: Array<Correction>,
/**
 * Sentences for whoever searched, such as what to try after a miss.
 */
notices: Array<string>, };

export type SearchRole = "user" | "assistant" | "tool";

/**
 * A held branch's reason, on its way to the branch's chats.
 */
export type SentBack = { branch: string,
/**
 * The live chats that will read it.
 */
to: Array<ChatId>,
/**
 * The same, to paste into a chat that cannot be reached.
 */
note: string, };

export type Session = { id: ChatId, agent: Agent,
/**
 * The chat's title, or else what it was asked. Empty if neither is known.
 */
title: string, folder: string,
/**
 * The repository's main checkout.
 */
repo: string | null, checkout: string | null, branch: string | null, updated_at: number, live: boolean, state: ChatState,
/**
 * The files in which it has uncommitted lines, relative to their checkout.
 */
files: Array<string>,
/**
 * False for a chat that is known only from its transcript. It can be neither stopped nor written to.
 */
hooks: boolean,
/**
 * The gist of the reply with which its last turn ended. Only the person gets it.
 */
said: string | null,
/**
 * The command, change or question at which it waits, redacted. Only the person gets it.
 */
waiting_for: string | null,
/**
 * When a message from the person would reach it. Absent if none can.
 */
arrival: Arrival | null,
/**
 * How many of the person's messages have not reached it yet.
 */
unread: number,
/**
 * Present while its account's plan is used up.
 */
limited: Limited | null, };

export type Settings = { app: AppSettings, autopilot: boolean, login: boolean,
/**
 * Why the shortcut in config.toml does not work.
 */
shortcut_problem: ApiError | null, };

export type SettingsChange = { path: string,
/**
 * What changed in the file, such as `MCP server, hooks`.
 */
what: string,
/**
 * A unified diff, with any secret in it redacted.
 */
diff: string, };

/**
 * The default connects every root and leaves everything else as it is.
 */
export type SetupChoices = {
/**
 * By root name. A root that is set to false is left out, by autopilot too.
 */
connect: { [key in string]: boolean }, preset: Preset | null, autopilot: boolean | null, repoint: boolean,
/**
 * Lets Claude Code call the MCP tools that only read without asking.
 */
allow_tools: boolean, lengthen_retention: boolean, status_line?: boolean,
/**
 * Puts `recall` on the `PATH`.
 */
link: boolean,
/**
 * Lets the app approve and deny permission requests.
 */
answering?: boolean, };

export type SetupOutcome = { applied: SetupPlan, imported: ImportReport | null,
/**
 * What failed without holding up the rest.
 */
problems: Array<ApiError>, };

export type SetupPlan = {
/**
 * By root name, how many files or databases of chats there are to index.
 */
chat_files: { [key in string]: number },
/**
 * Absent when the person's own rules stay.
 */
preset: Preset | null, autopilot: boolean,
/**
 * The roots whose agent asks before it calls a tool of Recall's that only reads, before this plan.
 */
allow_tools: Array<string>,
/**
 * The roots whose agent deletes its chats within a year, before this plan.
 */
retention: Array<RetentionOffer>,
/**
 * The roots that could have Recall's status line, before this plan.
 */
status_line: Array<string>,
/**
 * Present when no `recall` was on the `PATH` and a link can put it there.
 */
link: PathLink | null,
/**
 * The `recall` that entries run.
 */
program: string, dry_run: boolean, roots: Array<RootReport>, };

/**
 * How two chats meet, from the mildest to the worst.
 */
export type Situation = "overlap" | "apart" | "conflict" | "same_copy" | "shell";

/**
 * Files as they were just before a loss, an undo or a restore.
 */
export type Snapshot = { id: number, taken_at: number,
/**
 * The earliest time at which it expires. Days on which Recall is not used do not count.
 */
expires_at: number,
/**
 * Such as `git reset --hard`.
 */
cause: string,
/**
 * The chat that did it, if it was one.
 */
by: ChatId | null,
/**
 * The chats whose lines it holds.
 */
chats: Array<ChatId>,
/**
 * It holds lines of the person's.
 */
persons: boolean, files: Array<string>,
/**
 * Its work is not in the files, and has been neither restored nor dismissed.
 */
missing: boolean,
/**
 * It is missing, and its owner did not throw it away.
 */
lost: boolean, };

/**
 * What a restore would do to one file.
 */
export type SnapshotDiff = { path: string, outcome: RestoreOutcome,
/**
 * The kept work was to delete the file.
 */
deletes: boolean, added: number, removed: number,
/**
 * A unified diff.
 */
diff: string, };

/**
 * Tokens and what they cost.
 */
export type Spend = {
/**
 * Without cached tokens.
 */
input: number, cache_read: number, cache_write: number,
/**
 * With reasoning.
 */
output: number,
/**
 * Null if none of the tokens has a price.
 */
usd: number | null,
/**
 * The tokens that `usd` leaves out, because their model has no price.
 */
unpriced_tokens: number, };

export type Spending = { calls: number,
/**
 * Those of the calls that went to a plan or a local model.
 */
unbilled_calls: number, input_tokens: number, output_tokens: number,
/**
 * What was billed by the token.
 */
usd: number, };

/**
 * Who works where, and where they meet. What needs the person comes first in both lists.
 */
export type Status = { generated_at: number, level: Level, sessions: Array<Session>, overlaps: Array<Overlap>,
/**
 * Newest first.
 */
lost: Array<Lost>, breaks: Array<ChatBreak>, same_task: Array<SameTask>,
/**
 * Each account's windows that have not reset, the shortest first.
 */
limits: Array<Limit>, };

/**
 * A field that is empty was not filled in.
 */
export type StoreForm = { store: string, name: string, endpoint: string, region: string, access_key_id: string, secret_access_key: string, };

export type Suggestion = { id: string, text: string,
/**
 * The project's name, or `general`.
 */
place: string,
/**
 * The whole sentence, as it was last said.
 */
evidence: string, chat_id: ChatId, seq: number, said_at: number,
/**
 * How many chats had it.
 */
chats: number, };

export type SyncMachine = { id: string, name: string, is_this: boolean,
/**
 * By its own clock, and as far as this machine has heard.
 */
synced_at: number | null,
/**
 * The chats here that began on it, without subagents.
 */
chats: number, };

export type SyncReport = {
/**
 * The chats that began or grew, without subagents.
 */
sent_chats: number, received_chats: number,
/**
 * Chats that stay here, because they are private or under a retention limit.
 */
held_chats: number,
/**
 * Pieces in the store that were overwritten with blank ones.
 */
erased_pieces: number, skipped_pieces: number, sent_notes: boolean, received_notes: boolean, notices: Array<string>,
/**
 * What was refused or failed, while the rest went on.
 */
problems: Array<string>,
/**
 * A listing counts once, however many pages it has.
 */
requests: number, sent_bytes: number, received_bytes: number, };

export type SyncStatus = {
/**
 * Absent unless chats are synced.
 */
store: string | null, notes_remote: string | null, running: boolean,
/**
 * With subagents, and with the chats that are held back.
 */
unsent_chats: number,
/**
 * Why the last sync failed.
 */
problem: string | null,
/**
 * This one first, and then by name.
 */
machines: Array<SyncMachine>, };

/**
 * The turns that changed one checkout, newest first.
 */
export type Timeline = { checkout: string, branch: string | null, turns: Array<TimelineTurn>, };

export type TimelineTurn = { chat_id: ChatId, agent: Agent, title: string, turn: number,
/**
 * The start of its prompt.
 */
asked: string | null,
/**
 * When it last changed a file.
 */
at: number,
/**
 * Relative to the checkout.
 */
files: Array<string>,
/**
 * Some of its changes may not be the chat's.
 */
unsure: boolean, undone: boolean, };

export type Told = { chat_id: ChatId, arrival: Arrival,
/**
 * The same in a sentence.
 */
delivery: string,
/**
 * A secret was taken out of the message.
 */
redacted: boolean, };

/**
 * A call that the person, a rule or a hook refused is no failure.
 */
export type ToolFailure = {
/**
 * The call's place in its chat.
 */
seq: number, tool: string,
/**
 * The start of the command, or of whatever else the call was about.
 */
command: string,
/**
 * The one line of the output that says most.
 */
error: string,
/**
 * What the agent said next, before the person spoke again.
 */
next_words: string | null,
/**
 * The same call succeeded later in the chat.
 */
fixed: boolean, };

/**
 * A view of this topic is out of date.
 */
export type Topic = "chats" | "live" | "indexing" | "privacy" | "settings";

/**
 * Which turns of a chat: `3`, `3..`, `3..5` or `last`. The first prompt begins turn 1.
 */
export type Turns = string;

export type Undone = { text: string,
/**
 * The rules that it had replaced, which are in force again.
 */
restored: Array<string>, };

/**
 * Whose the lines are that only timing ties to a chat. The answer is remembered.
 */
export type Unsure = "take" | "leave";

export type VersionKind = "found" | "created" | "changed" | "deleted" | "staged" | "stashed" | "rewritten";

export type WindowKind = "main" | "popover" | "setup";

export type WizardAnswers = { choices: SetupChoices,
/**
 * With none, the model stays as it is.
 */
model: ModelChoice | null,
/**
 * With none, that stays as it is too.
 */
login: boolean | null, import_history: boolean, };
