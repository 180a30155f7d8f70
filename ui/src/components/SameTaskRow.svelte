<!-- @component Two live chats that seem to do the same job. -->
<script lang="ts">
  import { baseName, together } from '../lib/format';
  import { strong } from '../lib/marks';
  import { t } from '../lib/messages';
  import { speaker } from '../lib/status';
  import type { SameTask } from '../lib/types';
  import Badge from './Badge.svelte';
  import Marked from './Marked.svelte';

  const { same }: { same: SameTask } = $props();
</script>

<div>
  <h3 class="row">
    <span class="clip">{t('same-task-in', { repo: baseName(same.repo) })}</span>
    <Badge tone="watch" text={same.same === 'ticket' ? t('same-ticket') : t('same-request')} />
  </h3>
  <p class="detail titles wrap"><Marked text={together(same.sessions.map(speaker).map(strong))} /></p>
</div>
