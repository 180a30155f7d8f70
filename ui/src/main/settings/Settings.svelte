<!-- @component Each control writes config.toml at once, and follows edits made to it by hand. -->
<script lang="ts">
  import Loaded from '../../components/Loaded.svelte';
  import { about, tilde } from '../../lib/about';
  import { call } from '../../lib/backend';
  import { t } from '../../lib/messages';
  import { Query } from '../../lib/query.svelte';
  import Page from '../Page.svelte';
  import General from './General.svelte';
  import Held from './Held.svelte';
  import Machines from './Machines.svelte';
  import Model from './Model.svelte';
  import Privacy from './Privacy.svelte';
  import Rules from './Rules.svelte';

  const settings = new Query(['settings'], () => call('settings'));
</script>

<Page title={t('view-settings')} narrow>
  <Loaded query={settings}>
    {#snippet children(current)}
      <Rules />
      <General {current} save={(change) => settings.after(change)} />
      <Model />
      <Machines />
    {/snippet}
  </Loaded>
  <Privacy />
  <Held />
  <p class="detail wrap">{t('about', { version: about.version, path: tilde(about.config) })}</p>
</Page>
