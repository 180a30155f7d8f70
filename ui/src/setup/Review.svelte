<!-- @component All that Connect will do. -->
<script lang="ts">
  import FileChanges from '../components/FileChanges.svelte';
  import { tilde } from '../lib/about';
  import { t } from '../lib/messages';
  import type { ImportReport, ModelView, SetupChoices, SetupPlan } from '../lib/types';
  import { PRESET_NAMES } from '../lib/wording';

  interface Props {
    plan: SetupPlan;
    choices: SetupChoices;
    model: ModelView | null | undefined;
    imported: ImportReport | null | undefined;
    login: boolean;
    isAnswering: boolean;
  }

  const { plan, choices, model, imported, login, isAnswering }: Props = $props();
  const own = $derived([
    [t('rules'), plan.preset ? PRESET_NAMES[plan.preset] : t('review-own-rules')],
    [t('login'), login ? t('on') : t('off')],
    [t('autopilot'), plan.autopilot ? t('on') : t('off')],
    [t('review-answering'), isAnswering ? t('on') : t('off')],
    [t('model'), model ? t('review-model', { model: model.spec, host: model.host }) : t('review-no-model')],
    ...(imported ? [[t('review-import'), t('chat-count', { count: imported.new_chats })]] : []),
    ...(plan.link && choices.link ? [[t('review-command'), tilde(plan.link.path)]] : []),
  ]);
</script>

<FileChanges roots={plan.roots.filter((report) => report.outcome !== 'skipped')} />
<section class="stack">
  <h3>Recall</h3>
  <ul class="card divided">
    {#each own as [name, value] (name)}
      <li class="row"><span class="grow">{name}</span><span class="muted clip">{value}</span></li>
    {/each}
  </ul>
</section>

<style>
  li {
    padding-block: 8px;
  }
</style>
