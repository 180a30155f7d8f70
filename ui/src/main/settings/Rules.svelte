<script lang="ts">
  import Loaded from '../../components/Loaded.svelte';
  import Presets from '../../components/Presets.svelte';
  import { call } from '../../lib/backend';
  import { t } from '../../lib/messages';
  import { Query } from '../../lib/query.svelte';
  import { SITUATIONS } from '../../lib/status';
  import type { Rule, Situation } from '../../lib/types';
  import Section from '../Section.svelte';

  const RULES: Record<Rule, string> = {
    ask: t('action-ask'),
    worktree: t('action-worktree'),
    tell: t('action-tell'),
    off: t('action-off'),
  };

  const rules = new Query(['settings'], () => call('coordination_rules'));
</script>

<Section title={t('when-chats-meet')}>
  <Loaded query={rules}>
    {#snippet children(current)}
      <Presets
        presets={current.presets}
        chosen={current.preset}
        choose={(preset) => rules.after(call('apply_preset', { preset }))}
      />
      <div class="card divided">
        {#each Object.keys(SITUATIONS) as Situation[] as situation (situation)}
          {const { name, text } = $derived(SITUATIONS[situation])}
          <div class="row">
            <div class="grow">
              <label for={situation}>{name}</label>
              <p class="detail">{text}</p>
            </div>
            <select
              id={situation}
              value={current.rules[situation]}
              onchange={(event) =>
                rules.after(call('set_rule', { situation, rule: event.currentTarget.value as Rule }))}
            >
              {#each Object.entries(RULES) as [rule, words] (rule)}<option value={rule}>{words}</option>{/each}
            </select>
          </div>
        {/each}
      </div>
    {/snippet}
  </Loaded>
</Section>

<style>
  label {
    font-weight: 500;
  }
</style>
