<!-- @component The wizard. It only gathers choices until Connect is pressed, so closing it early changes nothing. -->
<script lang="ts">
  import Check from '@lucide/svelte/icons/check';

  import icon from '../../../icons/app.svg';
  import IndexProgress from '../components/IndexProgress.svelte';
  import Loaded from '../components/Loaded.svelte';
  import ModelPicker from '../components/ModelPicker.svelte';
  import Notices from '../components/Notices.svelte';
  import Presets from '../components/Presets.svelte';
  import { call } from '../lib/backend';
  import { plannedChanges } from '../lib/diff';
  import { reworded } from '../lib/engine';
  import { t } from '../lib/messages';
  import { ModelDraft } from '../lib/model.svelte';
  import { attempt, dismiss } from '../lib/notices.svelte';
  import { progressQuery } from '../lib/queries';
  import { Query } from '../lib/query.svelte';
  import type { SetupChoices, SetupOutcome } from '../lib/types';
  import Agents from './Agents.svelte';
  import Finish from './Finish.svelte';
  import { failureOf } from './failure';
  import Options from './Options.svelte';
  import Review from './Review.svelte';

  const DOUBLE_CLICK_MS = 700;
  const STEPS = [
    {
      id: 'agents',
      name: t('step-agents'),
      title: t('step-agents-title'),
      text: t('step-agents-text'),
    },
    { id: 'rules', name: t('rules'), title: t('step-rules-title'), text: t('step-rules-text') },
    { id: 'options', name: t('step-options'), title: t('step-options-title'), text: t('step-options-text') },
    {
      id: 'memory',
      name: t('view-memory'),
      title: t('step-memory-title'),
      text: t('step-memory-text'),
    },
    {
      id: 'review',
      name: t('step-review'),
      title: t('step-review-title'),
      text: t('step-review-text'),
    },
    {
      id: 'finish',
      name: t('step-finish'),
      title: t('step-finish-title'),
      text: t('step-finish-text'),
    },
  ] as const;

  let at = $state(0);
  let choices: SetupChoices = $state({
    connect: {},
    preset: null,
    autopilot: null,
    repoint: false,
    allow_tools: true,
    lengthen_retention: false,
    link: true,
  });
  let login = $state<boolean | null>(null);
  let imports = $state(false);
  let outcome = $state.raw<SetupOutcome>();
  /** Only the checks before anything is written can be cancelled. */
  let checking = $state.raw<AbortController>();
  let connecting = $state(false);
  let isArmed = $state(false);
  let heading = $state<HTMLElement>();

  const busy = $derived(checking !== undefined || connecting);
  const failure = $derived(outcome && failureOf(outcome));
  const step = $derived({ ...(STEPS[at] ?? STEPS[0]), ...failure });
  const settings = new Query(['settings'], () => call('settings'));
  const isAnswering = $derived(choices.answering ?? settings.value?.app.answering ?? false);
  const startsAtLogin = $derived(settings.value?.login ?? false);
  const progress = progressQuery();
  const rules = new Query([], () => call('coordination_rules'));
  const history = new Query([], () => call('python_history'));
  const model = new Query([], () => call('model_status'));
  const draft = new ModelDraft();
  const keep = $derived.by(() => {
    const chosen = model.value?.model;
    return chosen
      ? { title: t('keep-model', { model: chosen.spec }), cost: reworded(chosen.destination) }
      : { title: t('no-model-for-now'), cost: t('no-model-for-now-text') };
  });
  const isUnfinished = $derived(step.id === 'memory' && draft.offer !== undefined && !draft.isReady);
  const plan = new Query(['settings'], () =>
    call('setup', { choices: $state.snapshot(choices), dry_run: true }),
  ).polled();

  // Connect stands where Continue stood, and the second half of a double click must not press it.
  $effect(() => {
    isArmed = STEPS[at]?.id !== 'review';
    const timer = setTimeout(() => (isArmed = true), DOUBLE_CLICK_MS);
    return () => clearTimeout(timer);
  });

  // A screen reader starts each step at its title.
  $effect(() => {
    void at;
    dismiss();
    heading?.focus();
  });

  async function connect(): Promise<void> {
    const { signal } = (checking = new AbortController());
    const shown = plan.value;
    const checks = draft.test().then(() => plan.confirm(plannedChanges, shown));
    const passed = await attempt(
      checks.then(
        () => true,
        (thrown: unknown) => (signal.aborted ? false : Promise.reject(thrown)),
      ),
    );
    if (signal.aborted) return;
    checking = undefined;
    if (!passed) return;
    connecting = true;
    const answers = { choices, model: draft.tested, login, import_history: imports };
    outcome = await attempt(call('finish_setup', { answers }));
    if (outcome) at++;
    connecting = false;
  }

  function cancel(): void {
    checking?.abort();
    checking = undefined;
  }

  /** What is still to be changed is shown again first. */
  async function retry(): Promise<void> {
    await plan.refresh();
    outcome = undefined;
    at--;
  }

  async function leave(before: Promise<unknown>): Promise<void> {
    await attempt(before);
    await call('close_window');
  }
</script>

<div class="window">
  <aside class="stack">
    <p class="brand row"><img src={icon} alt="" width="34" height="34" /><strong>Recall</strong></p>
    <ol class="stack grow" aria-label={t('steps')}>
      {#each STEPS as { name }, number (name)}
        <li class="row" aria-current={number === at ? 'step' : undefined}>
          <span class="number">
            {#if number < at}<Check />{:else}{number + 1}{/if}
          </span>{name}
        </li>
      {/each}
    </ol>
    {#if progress.value}<IndexProgress progress={progress.value} />{/if}
  </aside>
  <main>
    <div class="scroller stack">
      <header>
        <h1 bind:this={heading} tabindex="-1">{step.title}</h1>
        <p class="muted">{step.text}</p>
      </header>
      <Loaded query={plan}>
        {#snippet children(current)}
          {#if outcome}
            <Finish {outcome} />
          {:else if step.id === 'agents'}
            <Agents plan={current} bind:choices />
          {:else if step.id === 'rules'}
            <Presets
              presets={rules.value?.presets ?? []}
              chosen={choices.preset ?? current.preset}
              choose={(preset) => (choices.preset = preset)}
            />
            {#if current.preset === null}<p class="muted">{t('own-rules-stay')}</p>{/if}
          {:else if step.id === 'options'}
            <Options plan={current} {history} {startsAtLogin} {isAnswering} bind:choices bind:login bind:imports />
          {:else if step.id === 'memory'}
            <ModelPicker {draft} {keep} />
          {:else}
            <Review
              imported={imports ? history.value : undefined}
              plan={current}
              {choices}
              model={draft.preview.value ?? model.value?.model}
              {isAnswering}
              login={login ?? startsAtLogin}
            />
          {/if}
        {/snippet}
      </Loaded>
    </div>
    <footer class="row">
      {#if outcome}
        <span class="grow"></span>
        <button class="button" onclick={() => call('close_window')}>{t('close')}</button>
        {#if failure}<button class="button primary" onclick={retry}>{t('retry')}</button>{/if}
        <button
          class={['button', { primary: !failure }]}
          onclick={() => leave(call('open_main', { destination: { view: 'now' } }))}
        >
          {t('open-recall')}
        </button>
      {:else}
        <button class="button quiet" disabled={busy} onclick={() => leave(call('skip_setup'))}>{t('not-now')}</button>
        <span class="grow"></span>
        {#if busy}
          <span class="muted" role="status">
            {connecting ? t('connecting') : draft.choice ? t('testing-model') : t('checking')}
          </span>
          <button class="button" disabled={connecting} onclick={cancel}>{t('cancel')}</button>
        {:else if at > 0}
          <button class="button" onclick={() => at--}>{t('back')}</button>
        {/if}
        <button
          class="button primary"
          disabled={busy || !plan.value || isUnfinished || !isArmed}
          onclick={() => (step.id === 'review' ? connect() : at++)}
        >
          {step.id === 'review' ? t('connect') : t('continue')}
        </button>
      {/if}
    </footer>
  </main>
</div>
<Notices />

<style>
  .window {
    display: grid;
    grid-template: 100% / 188px minmax(0, 1fr);
    height: 100%;
  }

  aside {
    gap: 20px;
    padding: 24px 18px 20px;
    border-right: 1px solid var(--line);
    background: var(--sunken);
  }

  .brand {
    gap: 6px;
    margin-left: -3px;
    font-size: 15px;
  }

  ol,
  li {
    gap: 12px;
    color: var(--muted);
    font-weight: 500;
  }

  .number {
    display: grid;
    place-items: center;
    width: 22px;
    height: 22px;
    margin-left: 3px;
    border-radius: 50%;
    background: var(--hover);
    font-size: 11px;
  }

  .number :global(svg) {
    width: 12px;
    height: 12px;
  }

  [aria-current] {
    color: var(--text);
  }

  [aria-current] .number {
    background: var(--accent-fill);
    color: var(--on-fill);
  }

  main {
    display: flex;
    flex-direction: column;
  }

  .scroller {
    flex: 1;
    gap: 16px;
    padding: 28px 28px 20px;
    overflow-y: auto;
  }

  .scroller > :global(*) {
    flex: none;
  }

  h1 {
    margin-bottom: 4px;
    font-size: 20px;
  }

  footer {
    padding: 14px 28px 14px 21px;
    border-top: 1px solid var(--line);
  }
</style>
