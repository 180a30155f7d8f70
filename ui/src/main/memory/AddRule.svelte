<script lang="ts">
  import Dialog from '../../components/Dialog.svelte';
  import { call } from '../../lib/backend';
  import { NOTE_TYPES } from '../../lib/memory';
  import { t } from '../../lib/messages';
  import { byId, projectLabel } from '../../lib/projects';
  import { Query } from '../../lib/query.svelte';
  import type { NoteType } from '../../lib/types';

  const { onadded }: { onadded: (note: string) => void } = $props();
  const projects = new Query([], () => call('projects'));
  const all = $derived(projects.value ?? []);
  let text = $state('');
  let title = $state('');
  let type = $state<NoteType>('preference');
  let project = $state('');

  async function add(): Promise<string> {
    const note = await call('add_rule', { rule: { text, title, type, project: project || undefined } });
    onadded(note.id);
    const caveat = await call('rule_caveat', { note: note.id, text }).catch(() => null);
    return caveat ? t('rule-added-but', { caveat }) : t('rule-added', { title: note.title });
  }
</script>

<Dialog title={t('add-rule')} verb={t('add')} ready={text.trim() !== ''} hasDraft={text.trim() !== ''} act={add}>
  <label class="labelled">
    <span class="detail">{t('rule-text')}</span>
    <textarea class="field" rows="3" bind:value={text}></textarea>
  </label>
  <div class="row">
    <label class="labelled grow">
      <span class="detail">{t('rule-title')}</span>
      <input class="field" placeholder={t('rule-title-default')} bind:value={title} />
    </label>
    <label class="labelled grow">
      <span class="detail">{t('rule-type')}</span>
      <select bind:value={type}>
        {#each Object.entries(NOTE_TYPES) as [value, name] (value)}<option {value}>{name}</option>{/each}
      </select>
    </label>
    <label class="labelled grow">
      <span class="detail">{t('project')}</span>
      <select bind:value={project}>
        <option value="">{t('all-projects')}</option>
        {#each all as one (one.id)}<option value={byId(one)}>{projectLabel(one, all)}</option>{/each}
      </select>
    </label>
  </div>
</Dialog>
