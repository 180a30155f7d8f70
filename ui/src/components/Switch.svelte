<!-- @component A setting that is on or off. It shows what is saved, so it flips back if saving fails. -->
<script lang="ts">
  interface Props {
    label: string;
    text: string;
    on: boolean;
    set: (on: boolean) => unknown;
  }

  const { label, text, on, set }: Props = $props();
  const id = $props.id();

  async function change({ currentTarget: input }: { currentTarget: HTMLInputElement }): Promise<void> {
    await set(input.checked);
    input.checked = on;
  }
</script>

<div class="setting row">
  <div class="grow wrap">
    <label for={id}>{label}</label>
    <p id="{id}-text" class="detail">{text}</p>
  </div>
  <input {id} type="checkbox" role="switch" aria-describedby="{id}-text" checked={on} onchange={change} />
</div>

<style>
  .setting {
    gap: 24px;
  }

  label {
    font-weight: 500;
  }
</style>
