// What the wizard's last page says when it is not all good news.
import { t } from '../lib/messages';
import type { SetupOutcome } from '../lib/types';

export function failureOf({ applied: { roots } }: SetupOutcome): { title: string; text: string } | undefined {
  const tried = roots.filter(({ outcome }) => outcome !== 'skipped' && outcome !== 'waiting');
  const failed = tried.filter(({ outcome }) => outcome === 'failed').length;
  if (failed === 0) return undefined;
  return {
    title: failed === tried.length ? t('none-connected') : t('some-not-connected', { count: failed }),
    text: t('not-connected-text'),
  };
}
