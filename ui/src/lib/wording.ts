// The choices that both the wizard and Settings offer.
import { t } from './messages';
import type { Preset } from './types';

export const PRESET_NAMES: Record<Preset, string> = {
  recommended: t('preset-ask'),
  'hands-off': t('preset-hands-off'),
  tell: t('preset-tell'),
  off: t('preset-off'),
};

export const PRESET_TEXTS: Record<Preset, string> = {
  recommended: t('preset-ask-text'),
  'hands-off': t('preset-hands-off-text'),
  tell: t('preset-tell-text'),
  off: t('preset-off-text'),
};

export const LOGIN = {
  label: t('login'),
  text: t('login-text'),
};

export const AUTOPILOT = {
  label: t('autopilot'),
  text: t('autopilot-text'),
};

export const ANSWERING = {
  label: t('answering'),
  text: t('answering-text'),
};
