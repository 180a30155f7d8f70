<!-- @component A choice of one among a few. It is a radio group, so the arrow keys work. -->
<script lang="ts" generics="T">
  interface Props {
    label: string;
    choices: [value: T, text: string][];
    value: T;
  }

  let { label, choices, value = $bindable() }: Props = $props();
  const name = $props.id();
</script>

<div class="segmented" role="radiogroup" aria-label={label}>
  {#each choices as [choice, text] (text)}
    <label><input type="radio" {name} value={choice} bind:group={value} /><span>{text}</span></label>
  {/each}
</div>

<style>
  .segmented {
    display: flex;
    flex: none;
    padding: 2px;
    border-radius: 8px;
    background: var(--hover);
  }

  label {
    position: relative;
  }

  label input {
    position: absolute;
    width: 100%;
    height: 100%;
    border-radius: var(--radius);
    appearance: none;
  }

  span {
    display: block;
    padding: 3px 10px;
    border-radius: var(--radius);
    color: var(--muted);
    font-size: 12.5px;
    font-weight: 500;
  }

  input:checked + span {
    background: var(--surface);
    box-shadow: 0 1px 2px rgb(0 0 0 / 15%);
    color: var(--text);
  }
</style>
