<script lang="ts">
  import Loaded from '../components/Loaded.svelte';
  import Switch from '../components/Switch.svelte';
  import { tilde } from '../lib/about';
  import { sentences } from '../lib/format';
  import { t } from '../lib/messages';
  import type { Query } from '../lib/query.svelte';
  import type { ImportReport, SetupChoices, SetupPlan } from '../lib/types';
  import { ANSWERING, AUTOPILOT, LOGIN } from '../lib/wording';

  interface Props {
    plan: SetupPlan;
    choices: SetupChoices;
    startsAtLogin: boolean;
    isAnswering: boolean;
    /** Null leaves that as it is. */
    login: boolean | null;
    history: Query<ImportReport | null>;
    imports: boolean;
  }

  let {
    plan,
    history,
    startsAtLogin,
    isAnswering,
    choices = $bindable(),
    login = $bindable(),
    imports = $bindable(),
  }: Props = $props();
  const [retention] = $derived(plan.retention);
</script>

<div class="card divided">
  <Switch {...LOGIN} on={login ?? startsAtLogin} set={(on) => (login = on)} />
  <Switch {...AUTOPILOT} on={choices.autopilot ?? plan.autopilot} set={(on) => (choices.autopilot = on)} />
  {#if plan.allow_tools.length > 0}
    <Switch
      label={t('allow-tools')}
      text={t('allow-tools-text')}
      on={choices.allow_tools}
      set={(on) => (choices.allow_tools = on)}
    />
  {/if}
  {#if plan.roots.some((report) => report.agent === 'claude')}
    <Switch {...ANSWERING} on={isAnswering} set={(on) => (choices.answering = on)} />
  {/if}
  {#if retention}
    <Switch
      label={t('retention')}
      text={t('retention-text', { count: retention.days })}
      on={choices.lengthen_retention}
      set={(on) => (choices.lengthen_retention = on)}
    />
  {/if}
  {#if plan.status_line.length > 0}
    <Switch
      label={t('status-line')}
      text={t('status-line-text')}
      on={choices.status_line ?? false}
      set={(on) => (choices.status_line = on)}
    />
  {/if}
  {#if plan.link}
    <Switch
      label={t('link-command')}
      text={t('link-command-text', { path: tilde(plan.link.path) })}
      on={choices.link}
      set={(on) => (choices.link = on)}
    />
  {/if}
  <Loaded query={history}>
    {#snippet children(found)}
      {#if found}
        <Switch
          label={t('import-history')}
          text={sentences(
            t('import-history-text', { count: found.new_chats }),
            found.new_bans > 0 && t('import-history-bans', { count: found.new_bans }),
          )}
          on={imports}
          set={(on) => (imports = on)}
        />
      {/if}
    {/snippet}
  </Loaded>
  {#if choices.repoint || plan.roots.some((report) => report.others.length > 0)}
    <Switch
      label={t('take-over')}
      text={t('take-over-text')}
      on={choices.repoint}
      set={(on) => (choices.repoint = on)}
    />
  {/if}
</div>
