let receivedChunkCount = 0;

export function countReceivedChunk(): void {
  receivedChunkCount++;
}

/**
 * Returns the number of chunks that this process has received from any server. Each run has its own process, so a
 * constant count means that none of the run's servers is responding.
 */
export const getReceivedChunkCount = (): number => receivedChunkCount;
