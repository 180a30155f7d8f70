<!-- @component The pause, and the chats and projects that are private. -->
<script lang="ts">
  import Loaded from '../../components/Loaded.svelte';
  import Path from '../../components/Path.svelte';
  import Switch from '../../components/Switch.svelte';
  import { tilde } from '../../lib/about';
  import { call } from '../../lib/backend';
  import { dateAndTime, sentences } from '../../lib/format';
  import { t } from '../../lib/messages';
  import { Query } from '../../lib/query.svelte';
  import { titleOf } from '../../lib/status';
  import type { PrivateSpan } from '../../lib/types';
  import Section from '../Section.svelte';

  const spans = new Query(['privacy', 'live'], () => call('private_spans'));
  let project = $state('');

  function terms({ mode, ends_at }: PrivateSpan): string {
    if (!ends_at) return mode === 'read-only' ? t('private-read-only') : t('private-full');
    const time = dateAndTime(ends_at);
    return mode === 'read-only' ? t('private-read-only-until', { time }) : t('private-full-until', { time });
  }

  async function add(event: SubmitEvent): Promise<void> {
    event.preventDefault();
    const adding = call('private_on', { target: { scope: 'project', target: project.trim() } });
    await spans.after(adding.then(() => (project = '')));
  }
</script>

<Section title={t('privacy')}>
  <Loaded query={spans}>
    {#snippet children(list)}
      {const pauses = $derived(list.filter((span) => span.scope === 'all'))}
      <div class="card divided">
        <Switch
          label={t('pause')}
          text={sentences(
            ...pauses.map((span) => t('full-stop', { text: terms(span) })),
            pauses.length === 0 && t('pause-text'),
            t('pause-still-caught'),
          )}
          on={pauses.length > 0}
          set={(on) => spans.after(on ? call('pause', { length: null }) : call('unpause'))}
        />
        {#each list.filter((span) => span.scope !== 'all') as span, at (at)}
          {const { scope, target } = $derived(span)}
          <div class="row">
            <div class="grow">
              {#if scope === 'chat'}<p class="clip">{titleOf({ id: target })}</p>{:else}<Path
                  path={tilde(target)}
                />{/if}
              <p class="detail">{scope === 'chat' ? t('private-chat') : t('project')} · {terms(span)}</p>
            </div>
            <button
              class="button"
              aria-label={t('store-target-again', { target })}
              onclick={() => spans.after(call('private_off', { target: { scope, target } }))}
            >
              {t('store-again')}
            </button>
          </div>
        {/each}
        <form class="row" onsubmit={add}>
          <input
            class="field grow"
            aria-label={t('private-project')}
            placeholder={t('private-project-hint')}
            bind:value={project}
          />
          <button class="button" disabled={!project.trim()}>{t('make-private')}</button>
        </form>
      </div>
    {/snippet}
  </Loaded>
</Section>
