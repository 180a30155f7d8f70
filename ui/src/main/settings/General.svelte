<script lang="ts">
  import Problem from '../../components/Problem.svelte';
  import Switch from '../../components/Switch.svelte';
  import { call } from '../../lib/backend';
  import { t } from '../../lib/messages';
  import type { Settings } from '../../lib/types';
  import { ANSWERING, AUTOPILOT, LOGIN } from '../../lib/wording';
  import Section from '../Section.svelte';

  const { current, save }: { current: Settings; save: (change: Promise<unknown>) => Promise<void> } = $props();

  async function saveShortcut({ currentTarget: input }: { currentTarget: HTMLInputElement }): Promise<void> {
    await save(call('set_shortcut', { keys: input.value.trim() }));
    input.value = current.app.shortcut;
  }
</script>

<Section title={t('general')}>
  <div class="card divided">
    <Switch {...LOGIN} on={current.login} set={(on) => save(call('set_login', { on }))} />
    <Switch {...AUTOPILOT} on={current.autopilot} set={(on) => save(call('set_autopilot', { on }))} />
    <Switch {...ANSWERING} on={current.app.answering} set={(on) => save(call('set_answering', { on }))} />
    <Switch
      label={t('notifications')}
      text={t('notifications-text')}
      on={current.app.notifications}
      set={(on) => save(call('set_notifications', { on }))}
    />
    <div class="row">
      <div class="grow">
        <label for="shortcut">{t('shortcut')}</label>
        <p class="detail">{t('shortcut-text')}</p>
      </div>
      <input
        id="shortcut"
        class="field"
        size="14"
        spellcheck="false"
        value={current.app.shortcut}
        onchange={saveShortcut}
      />
    </div>
  </div>
  {#if current.shortcut_problem}<Problem error={current.shortcut_problem} />{/if}
</Section>

<style>
  label {
    font-weight: 500;
  }
</style>
