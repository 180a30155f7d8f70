<script lang="ts">
  import Search from '@lucide/svelte/icons/search';
  import type { HTMLInputAttributes } from 'svelte/elements';
  import { t } from '../lib/messages';

  let { value = $bindable(), ...attributes }: { value: string } & HTMLInputAttributes = $props();
  let input: HTMLInputElement;

  export function focus(): void {
    input.focus();
    input.select();
  }
</script>

<div class="search row">
  <Search />
  <input
    bind:this={input}
    bind:value
    class="grow"
    aria-label={t('search-chats')}
    placeholder={t('search-chats')}
    autocomplete="off"
    spellcheck="false"
    {...attributes}
  />
</div>

<style>
  .search {
    flex: none;
    height: 32px;
    padding: 0 10px;
    border: 1px solid var(--line);
    border-radius: 8px;
    background: var(--sunken);
    color: var(--muted);
  }

  .search:focus-within {
    border-color: var(--accent);
  }

  input {
    height: 100%;
    padding: 0;
    border: 0;
    outline: none;
    background: none;
    color: var(--text);
  }
</style>
