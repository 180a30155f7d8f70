//! Finished chats in four projects: one a day for a month, and one a month before that.

use recall_testkit::{Home, Repo, Transcript, Usage};

const DAYS: usize = 30;

/// A project, a title, what was asked and what was answered, separated by ` | `.
const TASKS: &str = include_str!("tasks.txt");

const RETRY: &str = "\
export async function deliver(event: WebhookEvent): Promise<void> {
  for (let attempt = 0; attempt < MAX_ATTEMPTS; attempt++) {
    if (await post(event, { idempotencyKey: event.id })) return;
    await sleep(backoff(attempt));
  }
}
";

const EXPLANATION: &str = "\
The webhook was sent again after a **timeout**, although the first request had arrived. Each retry made a new key, \
so the receiver could not tell the two apart.

```ts
// The event's id is the same on every attempt.
if (await post(event, { idempotencyKey: event.id })) return;
```

- Retries now reuse `event.id` as the key.
- A test covers a timeout that follows a successful write.";

pub fn write(home: &Home, shop: &Repo) {
    for project in ["docs-site", "infra"] {
        home.repo(project, &[("README.md", project)]);
    }
    let mut random = fastrand::Rng::with_seed(7);
    let tasks: Vec<Vec<&str>> = TASKS.lines().map(|line| line.split(" | ").collect()).collect();
    for (number, task) in tasks.iter().enumerate() {
        let [project, title, asked, answered] = task[..] else { panic!("not a task: {task:?}") };
        let folder = format!("code/{project}");
        let mut chat = if random.u8(..5) < 3 { home.claude(folder) } else { home.codex(folder) };
        let days_ago = if number < DAYS { number } else { (number - DAYS + 2) * DAYS };
        chat.hours_ago(20 + 24 * days_ago as i64);
        chat.usage(usage(random.u64(2..12))).prompt(asked).title(title);
        for _ in 0..random.u8(2..6) {
            chat.shell("npm test", "Tests  48 passed (48)");
        }
        if project == "shop" && number % 3 != 2 {
            ship(&mut chat, shop, title, answered);
        }
        chat.reply(answered);
    }
    webhook_chat(home, shop);
}

fn usage(scale: u64) -> Usage {
    Usage { input: 900 * scale, cache_read: 42_000 * scale, cache_write: 5_000 * scale, output: 700 * scale }
}

/// The chat writes a release note and commits it, so that its cost counts as shipped.
fn ship(chat: &mut Transcript, repo: &Repo, subject: &str, note: &str) {
    let file = format!("changes/{}.md", subject.to_lowercase().replace(' ', "-"));
    repo.write(&file, note);
    chat.write(&file, note).commit(&repo.commit(subject), subject);
}

/// The newest finished chat has one of everything that the reader can show.
fn webhook_chat(home: &Home, shop: &Repo) {
    let (old, new) = ("idempotencyKey: randomUUID()", "idempotencyKey: event.id");
    let before = RETRY.replace(new, old);
    let mut chat = home.claude(shop.path());
    chat.hours_ago(3).usage(usage(8));
    chat.prompt("Some orders get two confirmation emails. I suspect the webhook retry. Find out why and fix it.");
    chat.title("Fix duplicate webhook deliveries");
    chat.subagent("Find every caller of deliver()")
        .shell("rg -n 'deliver\\(' src", "src/orders.ts:41:  await deliver(event);")
        .reply("The only caller is `placeOrder` in `src/orders.ts`.");
    chat.read("src/webhooks.ts", &before);
    chat.failed_shell("npm test -- webhooks", "FAIL retries after a timeout\n  expected 1 delivery, got 2", 1);
    chat.edit_of("src/webhooks.ts", &before, old, new).shell("npm test -- webhooks", "Tests  6 passed (6)");
    chat.reply(EXPLANATION).prompt("Good. Commit it.");
    shop.write("src/webhooks.ts", RETRY);
    let subject = "Reuse the event's id when a webhook is retried";
    chat.commit(&shop.commit(subject), subject).reply("Committed.");
}
