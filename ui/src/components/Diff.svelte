<!-- @component A unified diff. A long one shows its start until the person asks for the rest. -->
<script lang="ts">
  import { diffRows } from '../lib/diff';
  import { t } from '../lib/messages';

  const SIGNS = { added: '+', removed: '−', same: '' };
  const ROWS_AT_A_TIME = 300;

  const { diff }: { diff: string } = $props();
  const rows = $derived(diffRows(diff).filter((row) => row.kind !== 'file'));
  let shown = $state(ROWS_AT_A_TIME);
</script>

<div class={['diff', { numbered: rows.some((row) => row.line) }]}>
  {#each rows.slice(0, shown) as row, at (at)}
    {#if row.kind === 'hunk'}
      <div class="hunk" aria-hidden="true">⋯</div>
    {:else if row.kind !== 'file'}
      <div class="line {row.kind}">
        <span class="number" aria-hidden="true">{row.line}</span>
        <span class="sign">{SIGNS[row.kind]}</span>
        <span class="code grow wrap">{row.text}</span>
      </div>
    {/if}
  {:else}
    <p class="muted">{t('empty-file')}</p>
  {/each}
  {#if rows.length > shown}
    <button type="button" class="link" onclick={() => (shown += ROWS_AT_A_TIME)}>
      {t('more-lines', { count: rows.length - shown })}
    </button>
  {/if}
</div>

<style>
  .diff {
    font: 11.5px/19px var(--mono);
    tab-size: 4;
  }

  .line {
    display: flex;
    min-height: 19px;
    padding-right: 10px;
  }

  .number,
  .sign {
    flex: none;
    color: var(--muted);
    -webkit-user-select: none;
    user-select: none;
  }

  .numbered .number {
    width: 38px;
    text-align: right;
  }

  .sign {
    width: 24px;
    text-align: center;
  }

  .code {
    white-space: pre-wrap;
    cursor: text;
  }

  .added {
    background: var(--good-tint);
  }

  .added .sign {
    color: var(--good);
  }

  .removed {
    background: var(--act-tint);
  }

  .removed .sign {
    color: var(--act);
  }

  .hunk,
  p,
  button {
    padding: 0 14px;
    font-family: var(--sans);
  }

  .hunk {
    background: var(--sunken);
    color: var(--muted);
  }

  p,
  button {
    padding-block: 4px;
  }
</style>
