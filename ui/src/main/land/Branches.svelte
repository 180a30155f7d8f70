<!-- @component The branches in order under their target, with an arc between any two that conflict or break. -->
<script lang="ts">
  import Badge from '../../components/Badge.svelte';
  import Code from '../../components/Code.svelte';
  import { call } from '../../lib/backend';
  import { spent } from '../../lib/cost';
  import { dotted } from '../../lib/format';
  import { t } from '../../lib/messages';
  import { Query } from '../../lib/query.svelte';
  import { titleOf } from '../../lib/status';
  import type { LandBranch, Landing, LandProgress } from '../../lib/types';
  import { go } from '../navigation.svelte';
  import { type Clash, clashes } from './clashes';

  const ROW = 48;
  const GUTTER = 76;
  const MOST_DETAILS = 3;

  const { landing, isDone, progress }: { landing: Landing; isDone: boolean; progress?: LandProgress | null } = $props();
  const names = $derived(landing.branches.map(({ branch }) => branch));
  const found = $derived(clashes(landing, names));
  const costs = new Query([], () =>
    call('chat_costs', { chats: landing.branches.flatMap(({ chats }) => chats.map(({ id }) => id)) }),
  );

  /** The further apart the rows, the wider the arc. A break's lies outside a conflict's. */
  function arc({ rows: [upper, lower], kind }: Clash): string {
    const width = (GUTTER - 22) * Math.sqrt((lower - upper) / names.length) + (kind === 'break' ? 6 : 0);
    const height = ((lower - upper) * ROW) / 2;
    return `M ${GUTTER - 8} ${(upper + 0.5) * ROW} a ${width} ${height} 0 0 0 0 ${2 * height}`;
  }

  function summary(details: string[]): string {
    const more = details.length > MOST_DETAILS ? [t('clash-more', { count: details.length - MOST_DETAILS })] : [];
    return [...details.slice(0, MOST_DETAILS), ...more].reduce((first, second) => t('two-clauses', { first, second }));
  }

  function cost({ chats }: LandBranch): string {
    const rows = chats.flatMap(({ id }) => costs.value?.[id] ?? []);
    const sum = (numbers: number[]): number => numbers.reduce((total, number) => total + number, 0);
    const usd = rows.some((row) => row.usd !== null) ? sum(rows.map((row) => row.usd ?? 0)) : null;
    return rows[0] ? spent({ ...rows[0], usd, unpriced_tokens: sum(rows.map((row) => row.unpriced_tokens)) }) : '';
  }
</script>

<div class="picture" style:--row="{ROW}px">
  <svg style:width="{GUTTER}px" style:height="{(names.length + 1) * ROW}px" aria-hidden="true">
    {#each found as clash (clash.heading)}<path class={clash.kind} d={arc(clash)} />{/each}
    {#each [landing.into, ...names] as name, at (name)}<circle cx={GUTTER - 8} cy={(at + 0.5) * ROW} r="4" />{/each}
  </svg>
  <ol class="divided grow" aria-label={t('branches-in-order')}>
    <li class="row"><strong class="clip">{landing.into}</strong><span class="detail">{t('land-target')}</span></li>
    {#each landing.branches as branch (branch.branch)}
      {const place = $derived(landing.order.indexOf(branch.branch) + 1)}
      <li class="row">
        <div class="grow">
          <strong class="clip" title={branch.branch}>{branch.branch}</strong>
          <div class="row detail">
            {#each branch.chats as chat (chat.id)}
              <button class="link clip" onclick={() => go({ view: 'chats', chat: chat.id })}>{titleOf(chat)}</button>
            {/each}
          </div>
        </div>
        {#if branch.chats.some(({ state }) => state === 'working')}<Badge text={t('still-working')} />{/if}
        {#if branch.uncommitted > 0}<Badge
            tone="watch"
            text={t('uncommitted-files', { count: branch.uncommitted })}
          />{/if}
        <span class="detail figure">
          {dotted(
            branch.files > 0 &&
              t('branch-size', { count: branch.files, added: String(branch.added), removed: String(branch.removed) }),
            cost(branch),
          )}
        </span>
        <span class="fate">
          {#if progress?.branch === branch.branch}
            <Badge text={progress.is_checking ? t('branch-checking') : t('branch-merging')} />
          {:else if place > 0}
            <Badge tone="good" text={isDone ? t('branch-landed') : t('branch-place', { place })} />
          {:else}
            <Badge tone="act" text={t('held-back')} />
          {/if}
        </span>
      </li>
    {/each}
  </ol>
</div>
{#if found.length > 0}
  <ul class="legend stack" aria-label={t('clashes')}>
    {#each found as { kind, heading, details } (heading)}
      <li>
        <svg aria-hidden="true"><path class={kind} d="M 1 8 H 25" /></svg>
        <p class="wrap">
          <strong class="heading">{heading}</strong>
          <span class="muted"><Code text={summary(details)} /></span>
        </p>
      </li>
    {/each}
  </ul>
{/if}

<style>
  .picture {
    display: flex;
    gap: 6px;
  }

  svg {
    flex: none;
  }

  path {
    fill: none;
    stroke: var(--act);
    stroke-width: 2;
  }

  path.break {
    stroke: var(--watch);
    stroke-dasharray: 5 3;
  }

  circle {
    fill: var(--surface);
    stroke: var(--muted);
    stroke-width: 2;
  }

  ol > li {
    gap: 10px;
    height: var(--row);
    padding-right: 14px;
  }

  .figure {
    flex: none;
  }

  .fate {
    display: flex;
    flex: none;
    justify-content: flex-end;
    width: 84px;
  }

  .legend {
    padding: 12px 14px;
  }

  .legend li {
    display: flex;
    gap: 10px;
  }

  .legend svg {
    width: 26px;
    height: 16px;
  }

  .heading {
    margin-right: 6px;
  }
</style>
