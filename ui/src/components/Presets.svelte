<!-- @component The rule presets, in plain words. -->
<script lang="ts">
  import type { Preset, PresetChoice } from '../lib/types';
  import { PRESET_NAMES } from '../lib/wording';

  interface Props {
    presets: PresetChoice[];
    chosen: Preset | null;
    choose: (preset: Preset) => unknown;
  }

  const { presets, chosen, choose }: Props = $props();
</script>

<div class="card divided" role="radiogroup" aria-label="Preset">
  {#each presets as { name, description } (name)}
    <label class="row pressable">
      <input type="radio" name="preset" checked={name === chosen} onchange={() => choose(name)} />
      <span class="grow">
        <span class="name">{PRESET_NAMES[name]}{name === 'recommended' ? ' (recommended)' : ''}</span>
        <span class="detail">{description}</span>
      </span>
    </label>
  {/each}
</div>

<style>
  label {
    gap: 12px;
  }

  .name {
    display: block;
    font-weight: 500;
  }
</style>
