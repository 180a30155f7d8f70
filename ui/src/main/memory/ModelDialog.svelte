<script lang="ts">
  import Dialog from '../../components/Dialog.svelte';
  import ModelPicker from '../../components/ModelPicker.svelte';
  import { call } from '../../lib/backend';
  import { sentences } from '../../lib/format';
  import { t } from '../../lib/messages';
  import { ModelDraft } from '../../lib/model.svelte';

  const { onchosen }: { onchosen: () => void } = $props();
  const draft = new ModelDraft();
  let notices: string[] = [];

  async function test(): Promise<void> {
    notices = await draft.test();
  }

  async function choose(): Promise<string> {
    if (draft.tested) await call('choose_model', { choice: draft.tested });
    onchosen();
    return sentences(t('model-saved'), ...notices);
  }
</script>

<Dialog
  title={t('model-question')}
  verb={t('test-and-save')}
  ready={draft.isReady}
  hasDraft={draft.key !== ''}
  prepare={test}
  act={choose}
>
  <p class="muted">{t('model-test-text')}</p>
  <ModelPicker {draft} />
</Dialog>
