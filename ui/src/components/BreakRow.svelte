<!-- @component New code of one chat that another's change breaks. -->
<script lang="ts">
  import { reworded } from '../lib/engine';
  import { baseName, dotted, inList } from '../lib/format';
  import { strong } from '../lib/marks';
  import { t } from '../lib/messages';
  import { speaker } from '../lib/status';
  import type { ChatBreak } from '../lib/types';
  import Badge from './Badge.svelte';
  import Code from './Code.svelte';
  import Marked from './Marked.svelte';
  import Path from './Path.svelte';

  const { broken }: { broken: ChatBreak } = $props();
  const who = $derived(t('break-who', { user: strong(speaker(broken.chat_id)), changer: strong(speaker(broken.by)) }));
</script>

<div>
  <h3 class="row">
    <Path path="{broken.file}:{broken.line}" />
    <Badge
      tone={broken.level === 'act' ? 'act' : 'watch'}
      text={broken.same_checkout ? t('broken') : t('will-break')}
    />
  </h3>
  <p class="wrap">
    <Code text={t('break-what', { name: broken.name, file: broken.defined_in, what: reworded(broken.what) })} />
  </p>
  <p class="detail titles wrap"><Marked text={dotted(who, baseName(broken.repo), inList(broken.branches))} /></p>
</div>
