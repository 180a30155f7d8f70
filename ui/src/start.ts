// Every window loads this page, and then only the code of its own kind.
import { mount } from 'svelte';

import { windowKind } from './lib/backend';
import { leaveToInputMethod } from './lib/keyboard';
import { language } from './lib/messages';
import './styles/tokens.css';
import './styles/base.css';
import './styles/controls.css';

const windows = {
  main: () => import('./main/Main.svelte'),
  popover: () => import('./popover/Popover.svelte'),
  setup: () => import('./setup/Setup.svelte'),
};

document.documentElement.lang = language;
addEventListener('keydown', leaveToInputMethod, { capture: true });

// The webview's own menu offers Back and Reload, which mean nothing here. It stays where it can copy or paste.
addEventListener('contextmenu', (event) => {
  const isField = event.target instanceof HTMLInputElement || event.target instanceof HTMLTextAreaElement;
  if (!isField && getSelection()?.isCollapsed) event.preventDefault();
});

void windows[windowKind]().then((window) => mount(window.default, { target: document.body }));
