### The popover, the main window and the wizard. Backticks mark code.

## Joining whole messages

two-sentences = { $first } { $second }
two-clauses = { $first }; { $second }
full-stop = { $text }.

## Times

just-now = just now
minutes-ago = { $count } min ago
hours-ago = { $count } h ago
days-ago = { $count } d ago
date-and-time = { $date }, { $time }

## Counts

chat-count =
    { $count ->
        [one] { $count } chat
       *[other] { $count } chats
    }
file-count =
    { $count ->
        [one] { $count } file
       *[other] { $count } files
    }
call-count =
    { $count ->
        [one] { $count } call
       *[other] { $count } calls
    }
more-files =
    { $count ->
        [one] { $count } more file
       *[other] { $count } more files
    }
more-snapshots =
    { $count ->
        [one] { $count } more snapshot
       *[other] { $count } more snapshots
    }
more-breaks =
    { $count ->
        [one] { $count } more break
       *[other] { $count } more breaks
    }
more-turns =
    { $count ->
        [one] { $count } more turn
       *[other] { $count } more turns
    }
more-versions =
    { $count ->
        [one] { $count } more version
       *[other] { $count } more versions
    }
more-rules =
    { $count ->
        [one] { $count } more rule
       *[other] { $count } more rules
    }
more-suggestions =
    { $count ->
        [one] { $count } more suggestion
       *[other] { $count } more suggestions
    }

## Words that many views use

you = You
agent = Agent
model = Model
project = Project
all-projects = All projects
rules = Rules
cancel = Cancel
close = Close
continue = Continue
done = Done
save = Save
dismiss = Dismiss
undo = Undo
try-again = Try again
show-more = Show more
on = On
off = Off

## The views

views = Views
view-now = Now
view-land = Land
view-chats = Chats
view-memory = Memory
view-costs = Costs
view-projects = Projects
view-roots = Roots
view-settings = Settings
view-with-keys = { $name } ({ $keys })
needs-spoken = { $count } to look at

## Dialogs, errors and diffs

discard-question = Discard what you wrote?
discard = Discard
keep-editing = Keep editing
busy = Working…
outdated = Nothing was done
outdated-cause = What would change is no longer what you saw
outdated-hint = Look it over again
empty-file = An empty file
more-lines =
    { $count ->
        [one] Show more ({ $count } line left)
       *[other] Show more ({ $count } lines left)
    }
copied = Copied { $text }

## Indexing and pausing

indexing-files =
    { $count ->
        [one] Indexing { $done } of { $count } file
       *[other] Indexing { $done } of { $count } files
    }
indexing-percent = Indexing { $percent }%
reading-chats = Reading your chats
reading-chats-text = The newest come first. You can carry on meanwhile.
unconnected = No agent is connected
unconnected-text = Once your agents are connected, Recall keeps them from overwriting each other’s work.
paused = Paused
paused-until = Paused until { $time }
paused-text = Chats are not being stored.
pause-hint = Store no chats for an hour

## Live chats

state-waiting = Waiting
state-working = Working
state-idle = Idle
state-ended = Ended
state-limited = At its limit
untitled-chat = Untitled chat
chat-by-id = { $agent } chat { $id }
live-chats = Live chats
waiting-for-you = Waiting for you
no-live-chats-text = Start a chat in one of your agents and it appears here.
chat-not-connected = not connected

## Answering a chat

approve = Approve
deny = Deny
approved = Approved
denied = Denied
approve-chat = Approve { $title }
deny-chat = Deny { $title }
allow-once = Allow { $tool } once?
show-whole-request = Show all of it
answer-in-terminal = Answer in its terminal
reply = Reply
reply-to = Reply to { $title }
send = Send
your-message = Your message
message-on-its-way = Your message is on its way
message-waits = Your message waits
arrives-now = This wakes the chat, and uses your plan.
arrives-next-step = The chat is working, and reads this at its next step.
arrives-after-answer = This waits until the chat’s request is answered.
arrives-next-prompt = This chat cannot be woken, so the message waits for its next prompt.
arrives-if-resumed = This chat has ended, so the message waits for it to be resumed.
sent-now = Sent. The chat is being woken.
sent-next-step = Sent. The chat is working, and reads it at its next step.
sent-after-answer = The message waits until the chat’s request is answered.
sent-next-prompt = This chat cannot be woken, so the message waits for its next prompt, for up to a day.
sent-if-resumed = This chat has ended, so the message waits for it to be resumed, for up to a day.
sent-redacted = A secret was taken out of it.
continue-in = Continue in { $agent }…
continued-in = Started { $agent } on a handoff

## Where chats meet

overlaps = Overlaps
same-copy = Same lines
same-copy-text = Two chats change the same or nearby lines of one working copy.
apart = Same file
apart-text = Two chats change different parts of one file in one working copy.
will-conflict = Will conflict
will-conflict-text = Changes in two worktrees or clones would not merge.
will-merge = Will merge
will-merge-text = Two worktrees or clones change one file, and the changes merge.
risky-command = Risky command
risky-command-text = A command would discard, stash or commit another chat’s lines.
resolve = Resolve
resolve-file = Resolve { $file }
resolve-hint = Ask these chats to settle who goes first
resolve-sent-at = Sent at { $time }
resolve-asleep =
    { $count ->
        [one] Sent. It waits for { $count } chat that cannot be woken.
       *[other] Sent. It waits for { $count } chats that cannot be woken.
    }
conversation = Conversation
from-to = { $from } to { $to }
queued = Queued
delivered = Delivered
no-change-yet = No change yet
copy-note-for = Copy a note for { $title }
copy-note-hint = Copy a note to paste into this chat
copied-note-for = Copied a note for { $title }
breaks = Breaks
broken = Broken
will-break = Will break
break-what = `{ $name }` from { $file } { $what }.
break-who = Used by { $user }, changed by { $changer }
same-task = The same task twice
same-task-in = One task twice in { $repo }
same-ticket = Same ticket
same-request = Same request

## Lost work and snapshots

lost = Lost
missing = Missing
removed-by = Removed by { $cause }
removed-by-chat = Removed by “{ $chat }” with { $cause }
cause-outside = a change outside any chat
cause-restore = a restore
cause-undo = an undo
cause-undo-turn = an undo of turn { $turn }
cause-undo-turns = an undo of turns { $first } to { $last }
and-more-files =
    { $count ->
        [one] and { $count } more file
       *[other] and { $count } more files
    }
from-chats = From { $titles }
see-diff = See the diff
restore = Restore
restore-ask = Restore…
restore-work = Restore { $work }
dismiss-work = Dismiss { $work }
loss-dismissed = Dismissed. Its snapshot stays in Now.
restore-question = Restore this work?
restore-nothing-chosen = Nothing is chosen
replace-newer = Replace newer work
replace-newer-text = The newer work goes into a snapshot of its own first.
restore-other-branch = This work was on { $branch }, and another branch is checked out now.
outcome-unchanged = Already there
outcome-restored = Comes back
outcome-merged = Merges with newer work
outcome-replaces = Replaces newer work
outcome-not-kept = Too large to keep
outcome-deleted = Will be deleted
outcome-deleted-with-newer = Will be deleted, with newer work
restored-nothing = It is already there
restored-files =
    { $count ->
        [one] Restored { $count } file
       *[other] Restored { $count } files
    }
restored-over-newer =
    { $count ->
        [one] Restored { $count } file. A snapshot has the newer work.
       *[other] Restored { $count } files. A snapshot has the newer work.
    }
snapshots = Snapshots
snapshots-text = Work as it was just before it was removed, undone or replaced
snapshot-before = Before { $cause }
snapshot-before-chat = Before { $cause } by “{ $chat }”
restore-snapshot = Restore snapshot { $id }

## A file's versions. $change is one of the seven words before it.

version-found = As first seen
version-created = Created
version-changed = Changed
version-deleted = Deleted
version-staged = Staged
version-stashed = Stashed
version-rewritten = Undone or restored
version-by-chat = { $change } by “{ $chat }”
version-in-turn = { $change } by “{ $chat }” in turn { $turn }
version-outside = { $change } outside any chat
versions = Versions
versions-ask = Versions…
versions-of = Versions of { $file }
file-versions-ask = File versions…
file-versions = A file’s versions
checkout = Checkout
file-path = Path of a file
look-up = Look up
choose-version = Choose one to see how it differs from the file as it is now.
no-versions = No version of { $file } is kept. Recall keeps uncommitted states, and git has the rest.

## Turns, commit and undo

timeline-of = Timeline of { $checkout }
turn = Turn { $turn }
turn-of = Turn { $turn } of { $title }
turn-changed-nothing = It left the files as it found them.
text-unchanged = No change to its text
unsure = Unsure
unsure-line = Unsure: line { $line }
unsure-lines = Unsure: lines { $lines }
whose-question = Whose are the lines marked unsure?
whose-text = They changed while one of this chat’s commands ran, so you may have saved them yourself.
whose-chat = They are the chat’s
whose-mine = They are mine, so leave them
undo-ask = Undo…
undone = Undone
undo-turn-of = Undo turn { $turn } of { $title }
undo-lines-of = Undo the lines of { $title }
undo-turn-question = Undo turn { $turn }?
undo-question = Undo this chat’s lines?
undo-text = Only these lines are reverted. A snapshot is taken first, so you can bring them back.
undo-later-too = Also undo its later turns
undo-nothing = Nothing is left to undo.
undid =
    { $count ->
        [one] Undid its lines in { $count } file. A snapshot has them.
       *[other] Undid its lines in { $count } files. A snapshot has them.
    }
commit = Commit
commit-ask = Commit…
commit-lines-of = Commit the lines of { $title }
commit-title = Commit this chat’s lines
commit-message = Commit message
commit-skip-hooks = Skip the pre-commit and commit-msg hooks
commit-text = Only these lines are committed. Other chats’ lines, and whatever you staged, stay as they are.
commit-nothing = This chat has no lines that git could commit.
commit-left-out = Left out: ignored, or outside git
committed = Committed { $sha }
committed-on = Committed { $sha } on { $branch }

## The popover

nothing-needs-you = Nothing needs you
show-new = Show new
last-looked = When Recall last looked
see-diffs =
    { $count ->
        [0] See the diffs
        [one] See the diffs and { $count } earlier message
       *[other] See the diffs and { $count } earlier messages
    }
learned-rule = Learned a rule
unconfirmed = Unconfirmed
keep = Keep
keep-rule = Keep: { $text }
undo-rule = Undo: { $text }
earlier-rule-back = Undone. The earlier rule is back.
cost = Cost
cost-unreadable = The cost cannot be read
cost-today = { $cost } today
cost-week = { $cost } in 7 days
cost-week-unpriced = { $cost } in 7 days (some models have no price)
cost-week-chart = Cost for each of the last 7 days
cost-of-day = { $day }: { $cost }
cost-of-day-unknown = { $day }: no known cost
no-agent-connected = No agent connected
roots-ailing = { $count } need attention
root-ailing = { $root }: { $state }

## Plans' limits

plan-limits = Plan limits
plan-of = { $root } plan
limit-meter = { $root }, { $window }
limit-as-of = as of { $ago }
limit-used = { $window }: { $percent } used
resets-in = resets in { $length }
limit-room = There is room
limit-near = Nearly used up
limit-reached = Used up
limit-pace = On pace to run out in { $length }
limit-heaviest = Most: { $title }
limit-share = { $percent }% of the use

## Finding chats

search-chats = Search chats
results = Results
search-in-window = Search in the window
search-output = Search output
no-chat-matches = No chat matches
no-output-matches = Tool output does not have it either.
show-all-chats = Show all chats
searched-for = Searched for { $corrections }
correction = “{ $used }” in place of “{ $typed }”
on-machine = on { $machine }
agent-on-machine = { $agent } on { $machine }
fate-reverted = Reverted
fate-never-landed = Never landed
fate-rewritten = Since rewritten
no-chats = No chats yet
no-chats-text = Chats appear here as your agents write them.
choose-chat = Choose a chat
choose-chat-text = Or type to search all that was said, in every agent.
all-agents = All agents
time = Time
any-time = Any time
today = Today
past-week = Past week
past-month = Past month
past-year = Past year

## Reading a chat

reader-tabs = Show
messages = Messages
recap = Recap
handed = From Recall
match-of = Match { $number } of { $count }
previous-match = Previous match
next-match = Next match
to-end = Go to the end
to-end-hint = Go to the end (End)
to-parent = Back to the parent chat
subagent = Subagent: { $title }
subagent-matches = match
copy-markdown = Copy as Markdown
copied-chat = Copied the chat
copy-commit = Copy { $sha }
author-abandoned = { $author } (abandoned)
other-machine = Another machine
other-machine-hint = Resume it there, or copy its handoff from Recap
only-in-recall = Only in Recall
only-in-recall-hint = The agent has deleted its transcript, so it cannot be resumed
resume = Resume
resume-hint = Go to its terminal, or resume it in a new one
another-chat = Another chat
context = Context
abandoned = Abandoned
abandoned-hint = The chat was rewound to before this
call-failed = Failed
call-refused = Refused
interrupted = Interrupted
edit-added = Added
edit-updated = Edited
edit-deleted = Deleted
edit-moved = Moved
held-from-agents = Held from agents: { $reason }

## A chat's recap

recap-done = Done
recap-partial = Partial
recap-blocked = Blocked
written-by = Written by { $model }
own-words = In the chat’s own words
recap-task = Task
recap-outcome = Outcome
recap-next = Next
recap-method = Method
recap-files = Files
recap-commands = Commands
recap-commits = Commits
recap-about = About
copy-handoff = Copy handoff
copy-handoff-hint = What another agent needs to carry on
copied-handoff = Copied a handoff. Paste it into any agent.

## What Recall handed a chat

occasion-start = At the start
occasion-prompt = On a prompt
occasion-read = On reading a file
occasion-failure = After a failed command
occasion-compaction = After compaction
occasion-exploration = For an exploration
handed-note = Note
handed-chat = Past chat
handed-rule = Repository rule
handed-handoff = Handoff
handed-report = Exploration
about-tokens =
    { $count ->
        [one] about { $count } token
       *[other] about { $count } tokens
    }
nothing-handed = Nothing was handed to this chat
nothing-handed-text = A connected agent gets your notes when it starts, and a past chat or a rule when one bears on its work.
mute = Mute
unmute = Unmute
muted = Muted
mute-item = Mute { $title }
unmute-item = Unmute { $title }
mute-hint = Hand this to no chat again
unmute-hint = Let chats be handed this again

## Renaming and forgetting a chat

rename = Rename
rename-ask = Rename…
rename-chat = Rename this chat
rename-title = Title
rename-text = Nothing overwrites a title that you give. Leave it empty to take yours back.
renamed = The chat is renamed
renamed-back = The chat has its own title again
forget = Forget
forget-chat = Forget this chat
forget-ask = Forget this chat…
forget-question = Forget this chat?
forget-text =
    { $count ->
        [0] Recall erases { $title } from everything it stores, and does not index it again.
        [one] Recall erases { $title } and its { $count } subagent from everything it stores, and does not index it again.
       *[other] Recall erases { $title } and its { $count } subagents from everything it stores, and does not index it again.
    }
forget-elsewhere = Your other machines erase it at their next sync.
forget-only-copy = This is the only copy.
forget-versions = Kept versions that hold its lines go too.
forget-only-versions = They are the only copy of work that is missing from:
forget-rules-too = Also erase the rules that rest only on it, from the notes and their history
forget-stays = What stays
forget-stays-files = The agent’s own files
forget-stays-notes = Notes that cite it
forget-stays-forks = Forks, which may repeat it
forget-stays-exports = Earlier exports, and whatever a model provider received
forgotten = The chat is forgotten

## Land

land-text = Merge the chats’ branches in order
nothing-to-land = Nothing to land
nothing-to-land-text = A branch that a chat has worked on appears here until it is merged.
trying-merges = Trying the merges…
all-landed = All that the chats have committed is in { $branch }.
branches-in-order = Branches in order
land-target = Target
still-working = Still working
uncommitted-files =
    { $count ->
        [one] { $count } uncommitted file
       *[other] { $count } uncommitted files
    }
branch-size =
    { $count ->
        [one] { $count } file +{ $added } −{ $removed }
       *[other] { $count } files +{ $added } −{ $removed }
    }
branch-checking = Checking
branch-merging = Merging
branch-landed = Landed
branch-place = Lands no. { $place }
held-back = Held back
clashes = Conflicts and breaks
clash-conflict = { $one } conflicts with { $other }
clash-break = { $changer } breaks { $user }
clash-use = { $place } uses `{ $name }`, which { $what }
clash-more = and { $count } more
send-back = Send to its chat
send-branch-back = Send { $branch } back to its chat
sent-back = Told { $chats }
copied-send-back = Copied a note to paste, since its chat is not running
land-check = Each has to pass { $check }.
land-no-check = No check is set. To run your tests after each branch, set { $key } under { $table } in config.toml.
land-no-push = Nothing is pushed.
land-branches =
    { $count ->
        [0] No branch can land
        [one] Land { $count } branch
       *[other] Land { $count } branches
    }
landing = Landing
land-planning = Planning…
land-checking = Checking { $branch }…
land-merging = Merging { $branch }…
stop = Stop
landed =
    { $count ->
        [one] Landed { $count } branch on { $branch }.
       *[other] Landed { $count } branches on { $branch }.
    }
land-stopped = It stopped early. { $reason }.
remove-worktrees = Remove landed worktrees
remove-worktrees-text = Removing a worktree deletes its ignored folders, and keeps files such as .env in a snapshot.
worktree-removed = Removed { $folder }.
worktree-kept = Kept { $folder }, because { $reason }.

## Notes

type-preference = Preference
type-fact = Fact
type-decision = Decision
type-lesson = Lesson
type-open = Open thread
place-general = general
place-unfiled = unfiled
place-bank = context bank
note-superseded = superseded
note-expired = expired
note-retired = retired
search-notes = Search notes
no-note-matches = No note matches
no-note-matches-text = Try fewer words.
show-all-notes = Show all notes
not-in-force = No longer in force
stale = Stale
no-notes = No notes yet
no-notes-text = Notes hold your preferences and each project’s facts and decisions. Tell any chat “From now on, …”, or add one with +.
note-unreadable = { $path } is left alone
note-unreadable-hint = Correct it in your editor.
latest-changes = Latest changes
change-added = Added
change-confirmed = Confirmed
change-refined = Refined
change-retired = Retired
change-deleted = Deleted
change-unmuted = Unmuted
mute-note = Mute this note
unmute-note = Unmute this note
note-muted = Muted.
note-muted-text = No agent is given this note.
delete = Delete
delete-ask = Delete…
delete-note = Delete this note
delete-note-question = Delete “{ $title }”?
delete-note-text = Its rules are not learned again. The notes’ git history keeps a copy.
note-deleted = The note is deleted
edit-ask = Edit…
edit-note = Edit the note
note-text = The note’s text
edit-note-text = Sentences that you leave keep their history. One that you delete is not learned again.
note-changed-meanwhile = The note changed while you were editing. It now reads:
save-over = Save mine over it
note-saved = The note is saved

## Rules and suggestions

said-by-you = You said it
said-by-agent = An agent said it
said-unverified = Unverified
rule-retired-on = retired { $day }
rule-last-seen = last seen { $day }
rule-stale = not given to agents while { $name } is gone
retired-rules =
    { $count ->
        [one] { $count } retired rule
       *[other] { $count } retired rules
    }
mute-rule = Mute: { $text }
unmute-rule = Unmute: { $text }
open-chat = Open the chat
chat-gone = That chat is no longer in the archive
add = Add
add-rule = Add a rule
add-rule-ask = Add a rule…
rule-text = What your agents should know
rule-title = Title of its note
rule-title-default = Its first words
rule-type = Type
rule-added = Added to “{ $title }”
rule-added-but = Added, but { $caveat }
suggestions = Suggestions
suggestions-text = From your own prompts. Agents get one only once you accept it.
accept = Accept
accept-suggestion = Accept: { $text }
dismiss-suggestion = Dismiss: { $text }

## Context banks

banks = Context banks
new-bank = New context bank
new-bank-ask = New context bank…
new-bank-text = A bank is a short note that an agent reads when you ask it to. With no sources it starts empty.
redraft-ask = Redraft…
redraft-bank = Redraft “{ $title }”
redraft-text = Its own sources are read again, unless you choose others. Lines that you wrote stay.
bank-name = Name
bank-name-example = payments
bank-focus = Focus
focus-as-before = As before
focus-durable = What stays true
focus-task = The work in hand
focus-decisions = Decisions, with their reasons
focus-own = In my own words
focus-own-text = What to keep
bank-folder = Folder of a repository to read
bank-chats = Chats to read
bank-no-chat-matches = No chat matches.
draft-with = Draft it with { $model }
drafted-by = { $model } drafts it.
drafted-here = Sentences are picked on this machine, and nothing leaves it.
bank-reads = It reads { $chats } and { $files }
draft = Draft
bank-unsaved = Nothing is saved yet.
bank-nothing-new = The sources add nothing new.
bank-starts-empty = The bank starts empty. Edit it to add lines.
back-to-sources = Back to the sources
bank-saved = “{ $title }” is saved
bank-empty = It is empty.
bank-attach = Tell an agent to attach the Recall bank “{ $title }”.

## Learning

learns-nightly = Learns each night at { $time }
learns-when-asked = Learns only when you ask
run-limit = at most { $limit } a run
learning-now = Learning now
learn-now = Learn now…
learn-question = Learn from your new chats now?
learn-limit = The run uses at most { $limit }.
start = Start
run-started = The run has started
last-run = Last run { $ago }
chats-read =
    { $count ->
        [one] { $count } chat read
       *[other] { $count } chats read
    }
chats-left =
    { $count ->
        [one] { $count } chat left
       *[other] { $count } chats left
    }
rules-added =
    { $count ->
        [one] { $count } rule added
       *[other] { $count } rules added
    }
rules-refined =
    { $count ->
        [one] { $count } rule refined
       *[other] { $count } rules refined
    }
rules-retired =
    { $count ->
        [one] { $count } rule retired
       *[other] { $count } rules retired
    }
no-new-rule = no new rule
run-failure =
    { $count ->
        [one] { $failure } ({ $count } time)
       *[other] { $failure } ({ $count } times)
    }
no-model-chosen = No model is chosen
no-model-chosen-text = Rules that you state are learned without one. A model also finds facts and lessons.

## Choosing a model

choose-model = Choose a model…
model-question = Which model writes your notes?
model-test-text = The test is one small call, with no chat text.
test-and-save = Test and save
model-saved = The model answers, and is saved.
provider = Provider
provider-claude = Claude plan
provider-chatgpt = ChatGPT plan
provider-anthropic = Anthropic API
provider-openai = OpenAI API
provider-openrouter = OpenRouter
provider-local = Local model
provider-custom = Other server
key-found = Key found
installed = Installed
model-name = Model name
model-name-default = The plan’s default
model-server = Server
server-ollama = Ollama
server-openai = llama.cpp or LM Studio
model-address = Address
api-key = API key
api-key-optional = If the server takes one
api-key-at-hand = The one in your environment
api-key-kept = Kept in your keyring, or a private file
price-in = Dollars for a million tokens in
price-out = Dollars for a million tokens out
model-unfilled = Fill this in to see where chat text goes.
model-needs-price = Give its price, so that Recall can keep to a budget.
model-price = A million tokens cost { $input } in and { $output } out.

## Costs

costs-text = At API list prices. A plan bills differently.
period = Period
split-by = Split by
daily-cost = Daily cost
daily-cost-chart = Cost for each day
unknown = Unknown
unpriced = Unpriced
cost-unknown = Cost unknown
cost-unknown-text = The agents recorded no usage for the chats of this period.
nothing-spent = Nothing spent
nothing-spent-text = No chat called a model in this period. Try a longer one.
cost-a-day = { $cost } a day
tokens-in = { $tokens } tokens in
tokens-out = { $tokens } out
other-series = { $count } others
uncounted-chats = Chats with no recorded usage, and so not counted: { $count }.
uncounted-models = Unpriced, and so not counted: { $models }. Add their prices to config.toml.
dearest-chats = Dearest chats
shipped = Shipped
shipped-share = { $percent } of the spend reached a commit
shipped-meter = Share that reached a commit
shipped-commits =
    { $count ->
        [one] In { $count } commit
       *[other] In { $count } commits
    }
nightly-runs = Nightly runs
nightly-billed =
    { $count ->
        [one] { $cost } billed for { $count } run
       *[other] { $cost } billed for { $count } runs
    }

## Projects

projects-text = Chats in each of the last 12 months
projects-chart = Chats in each month
chats-in-month =
    { $count ->
        [one] { $month }: { $count } chat
       *[other] { $month }: { $count } chats
    }
no-projects = No projects yet
no-projects-text = Start a chat in a project’s folder and it appears here.
project-paused = Paused
project-done = Done
project-dropped = Dropped

## Roots. A badge starts a state with a capital.

roots-text = The folders in which your agents keep their chats
no-agent-found = No agent found
no-agent-found-text = Run Claude Code, Codex or another agent once, and its folder appears here.
root-connected = connected
root-healthy = healthy
root-trust-pending = trust pending
root-approval-pending = approval pending
root-not-connected = not connected
root-needs-attention = needs attention
root-skipped = skipped
root-waiting = waiting
root-indexed = indexed { $ago }
root-retention =
    { $count ->
        [one] erased after { $count } day by policy
       *[other] erased after { $count } days by policy
    }
root-entries-stay = { $reason }. Its entries stay until you disconnect it.
hooks-of = { $agent }’s hooks
hook-times =
    { $count ->
        [one] { $count } call · { $mean } ms on average · { $slowest } ms at most
       *[other] { $count } calls · { $mean } ms on average · { $slowest } ms at most
    }
copy-command = Copy command
connect = Connect
connect-ask = Connect…
connect-root = Connect { $root }
connect-question = Connect { $root }?
is-connected = { $root } is connected
is-not-connected = { $root } is not connected
repoint-ask = Use this Recall…
remedy-for = { $remedy } { $root }
disconnect = Disconnect
disconnect-ask = Disconnect…
disconnect-root = Disconnect { $root }
disconnect-question = Disconnect { $root }?
is-disconnected = { $root } is disconnected
connect-text = Only Recall’s own entries change. Open a file to see the exact change.
nothing-to-change = Nothing to change

## Settings: when chats meet

when-chats-meet = When chats meet
preset = Preset
preset-ask = Ask me first
preset-ask-text = An agent stops and asks you before it changes or discards another chat’s lines.
preset-hands-off = Hands off
preset-hands-off-text = An agent that runs into another chat’s lines moves to a worktree of its own.
preset-tell = Only tell them
preset-tell-text = Agents are told about each other and are never stopped.
preset-off = Off
preset-off-text = Agents are neither warned nor stopped. Snapshots are still taken.
preset-recommended = { $name } (recommended)
action-ask = Stop and ask me
action-worktree = Move to a worktree
action-tell = Tell the agent
action-off = Do nothing

## Settings: general

general = General
login = Start at login
login-text = Keeps the icon in your tray. Collisions are caught either way.
autopilot = Autopilot
autopilot-text = Connects agents that you install later without asking again.
answering = Approve and deny from Recall
answering-text = Adds the two buttons when Claude Code asks for permission. Its own dialog stays, and the first answer counts.
notifications = Notifications
notifications-text = One for each new collision, each chat that starts waiting for you, and each limit that comes near.
shortcut = Search shortcut
shortcut-text = Opens search from any program. Leave it empty for none.
about = Recall { $version } · Settings are kept in { $path }

## Settings: memory

no-model = No model
no-model-text = No notes are learned, and no chat text goes to any model.
use-no-model = Use no model
model-consolidates = Writes the notes: { $model }.
model-fallback = When credit runs out: { $model }.
nightly = Learn each night
nightly-at = At { $time }, or once the machine is awake and plugged in.
nightly-text = Once the machine is awake and plugged in.
budget = Dollars a run
budget-text = A run stops before it would spend more, and the next one goes on from there.

## Settings: machines

machines = Machines
unsynced-text = Your chats are on this machine only. A folder or a bucket can share them, encrypted.
set-up-sync = Set up sync…
chats-to-send =
    { $count ->
        [one] { $count } chat to send
       *[other] { $count } chats to send
    }
nothing-to-send = Nothing to send
sync-now = Sync now
syncing = Syncing…
synced-chats =
    { $count ->
        [one] Sent { $count } chat and received { $received }
       *[other] Sent { $count } chats and received { $received }
    }
sync-failed = The last sync failed
this-machine = This machine
never-synced = never synced
synced-ago = synced { $ago }
copy-key = Copy the key
copied-key = Copied the key. Give it to your other machine.
stop-syncing = Stop syncing
stop-syncing-ask = Stop syncing…
stop-syncing-question = Stop syncing?
stop-syncing-text = Neither chats nor notes are synced from now on. Those that are here stay, and so does the store.
sync-off = Sync is off
sync-on = Sync is on
sync-joined = Joined. Sync is on.
sync-title = Share your chats between machines
sync-store = Store
sync-first = This is my first machine
sync-joins = Another machine has a store
sync-place = Shared folder or bucket
sync-place-example = ~/Dropbox/recall or s3://bucket
machine-name = Name of this machine
machine-name-default = Its host name
endpoint = Endpoint
region = Region
access-key-id = Access key ID
secret-access-key = Secret access key
sync-key = Key
sync-key-to-join = Key, from Settings on the other machine
sync-text = Chats are encrypted before they leave. Keys are kept in your keyring, or a private file.
join = Join
start-syncing = Start syncing
keep-key = Keep this key
keep-key-text = Nothing in the store can be read without it. Keep a copy, and give it to each machine that joins.
notes-go-to = Your notes go to { $remote }
notes-unsynced-text = Your notes can be shared through a git remote.
notes-remote-ask = Notes’ remote…
notes-remote-title = Sync your notes through git
git-remote = Git remote
notes-remote-text = Notes are not encrypted there, so choose a private repository. Leave it empty to stop.
notes-synced = Your notes are synced from now on
notes-unsynced = Your notes are no longer synced

## Settings: privacy

privacy = Privacy
pause = Pause
pause-text = Nothing said in any chat is stored while this is on.
pause-still-caught = Collisions are still caught.
private-read-only = Read-only: not stored, but still handed memory, until you end it
private-read-only-until = Read-only: not stored, but still handed memory, until { $time }
private-full = Fully private, until you end it
private-full-until = Fully private, until { $time }
private-chat = Chat
private-project = Private project
private-project-hint = A project’s name or folder
make-private = Make private
store-again = Store again
store-target-again = Store { $target } again
held-text = Held text
held-text-text = Text that you did not type and that looks aimed at an agent is kept, but reaches no agent until you release it.
held-hidden = hidden characters
held-instructions = instructions aimed at an agent
held-link = a link built to carry data out
held-review = Review
held-looking = Looking…
nothing-held = Nothing is held.
release = Release
release-passage = Release this passage of { $title }

## The wizard

steps = Steps
step-agents = Agents
step-agents-title = Welcome to Recall
step-agents-text = Recall keeps your coding agents from overwriting each other, and remembers their chats. Choose the ones to connect.
step-rules-title = When two chats meet
step-rules-text = You can change this, and each rule by itself, in Settings.
step-options = Options
step-options-title = A few choices
step-options-text = Each of these is optional.
step-memory-title = Notes that write themselves
step-memory-text = A model can read your new chats each night and keep notes for your agents. Everything else works without one.
step-review = Review
step-review-title = What will change
step-review-text = Nothing has changed yet. Each file is backed up first, and only Recall’s own entries are added. Open a file to see them.
step-finish = Finish
step-finish-title = Recall is set up
step-finish-text = It lives in your tray. Click its icon to see your chats, or to search them.
back = Back
not-now = Not now
retry = Retry
connecting = Connecting…
testing-model = Testing the model…
checking = Checking…
not-used-yet = Not used yet
stays-connected = It stays connected. To take Recall out, choose Disconnect in Roots.
indexed-anyway = Chats are indexed on this machine, with secrets removed, whether or not you connect their agent.
setup-no-agent-text = Run Claude Code, Codex or another agent once and come back, or go on and let autopilot connect it.
own-rules-stay = Your own rules stay unless you choose one of these.
allow-tools = Let Claude Code use Recall’s reading tools
allow-tools-text = It then searches your chats and notes without asking each time. Tools that change anything still ask.
retention = Keep Claude Code’s chats for longer
retention-text =
    { $count ->
        [one] It deletes them after { $count } day. Recall keeps a copy, but only the original can be resumed.
       *[other] It deletes them after { $count } days. Recall keeps a copy, but only the original can be resumed.
    }
status-line = Show Claude Code’s plan limits
status-line-text = It tells them only to its status line, so that runs through Recall. One of your own looks the same.
link-command = Add the recall command
link-command-text = Links { $path }, so that you and your agents can run it in a terminal.
import-history = Import the Python package’s history
import-history-text =
    { $count ->
        [one] It kept { $count } chat that your agents no longer have.
       *[other] It kept { $count } chats that your agents no longer have.
    }
import-history-bans =
    { $count ->
        [one] The { $count } chat that it forgot will be erased here too.
       *[other] The { $count } chats that it forgot will be erased here too.
    }
take-over = Take over from another Recall
take-over-text = Some agents already run a different copy. Without this, their entries are left alone.
keep-model = Keep { $model }
no-model-for-now = No model for now
no-model-for-now-text = No chat text goes to any. You can choose one later in Settings.
review-own-rules = Your own
review-answering = Approve and deny
review-model = { $model } at { $host }
review-no-model = None
review-import = Import
review-command = Command
none-connected = No agent could be connected
some-not-connected =
    { $count ->
        [one] { $count } agent could not be connected
       *[other] { $count } agents could not be connected
    }
not-connected-text = Put right what is named below, and press Retry.
imported =
    { $count ->
        [one] Imported { $count } chat from the Python package.
       *[other] Imported { $count } chats from the Python package.
    }
step-left = { $problem }. { $remedy }.
see-roots = See Roots
restart-chats = Chats that are already open pick Recall up when you restart them.
in-your-tray = In your tray
icon-watch = Chats share a file
icon-act = Something needs you
