import type { HiveSessionPool } from '../client/session-pool.ts';

/**
 * Finds the settings that a server does not allow a session to change. It uses a disposable session, because an
 * accepted setting persists in its session.
 */
export class SettingProbe {
  readonly #sessions: Pick<HiveSessionPool, 'getServer' | 'open'>;
  readonly #isAllowedBySetting = new Map<string, boolean>();
  /** The probe whose session is opening. Concurrent calls add their settings to it, and so share that session. */
  #pendingProbe?: { settings: Record<string, string>; completion: Promise<void> };

  constructor(sessions: Pick<HiveSessionPool, 'getServer' | 'open'>) {
    this.#sessions = sessions;
  }

  /** Returns false for a setting that has not been probed. */
  isRejected(name: string): boolean {
    return this.#isAllowedBySetting.get(name) === false;
  }

  /** Does nothing on other SQL engines than Hive, which have no such settings. */
  async probeSettings(settings: Record<string, string>): Promise<void> {
    const unprobedEntries = Object.entries(settings).filter(([name]) => !this.#isAllowedBySetting.has(name));
    if (unprobedEntries.length === 0 || (await this.#sessions.getServer()).sqlEngine !== 'hive') return;
    if (!this.#pendingProbe) {
      const sharedSettings = {};
      this.#pendingProbe = { settings: sharedSettings, completion: this.#runProbe(sharedSettings) };
    }
    Object.assign(this.#pendingProbe.settings, Object.fromEntries(unprobedEntries));
    return this.#pendingProbe.completion;
  }

  async #runProbe(settings: Record<string, string>): Promise<void> {
    const session = await this.#sessions.open().finally(() => (this.#pendingProbe = undefined));
    const rejectedSettings = await session.applySettings(settings).finally(() => void session.close());
    for (const name of Object.keys(settings)) this.#isAllowedBySetting.set(name, !rejectedSettings.includes(name));
  }
}
