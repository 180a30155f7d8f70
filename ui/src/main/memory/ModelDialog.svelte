<script lang="ts">
  import Confirm from '../../components/Confirm.svelte';
  import ModelPicker from '../../components/ModelPicker.svelte';
  import { call } from '../../lib/backend';
  import { ModelDraft } from '../../lib/model.svelte';

  const { onclose }: { onclose: () => void } = $props();
  const draft = new ModelDraft();

  async function choose(): Promise<string> {
    const test = draft.choice && (await call('choose_model', { choice: draft.choice }));
    return ['The model answers, and is saved.', ...(test?.notices ?? [])].join(' ');
  }
</script>

<Confirm title="Which model writes your notes?" verb="Test and save" ready={draft.isReady} act={choose} {onclose}>
  <p class="muted">The test is one small call, with no chat text.</p>
  <ModelPicker {draft} />
</Confirm>
