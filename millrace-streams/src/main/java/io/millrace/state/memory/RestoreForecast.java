package io.millrace.state.memory;

/** Tells from the way that a key-value store has grown in a restore whether it will outgrow the heap budget. */
final class RestoreForecast {
    /** How much of the log each forecast goes by, unless the budget is small. */
    private static final long SAMPLE_BYTES = 2L << 20;

    /** With fewer samples left to read, a change of method gains nothing. */
    private static final int MIN_SAMPLES_LEFT = 8;

    /** Keeps a sample of a few large rows, none of which happens to repeat a key, from proving much. */
    private static final int ASSUMED_REPEATS = 3;

    private final long sampleBytes;
    private long records;
    private long bytes;
    private long rowsBefore;

    /** Below 0 before the first sample of a restore. */
    private long offsetsBefore = -1;

    RestoreForecast(long budgetBytes) {
        sampleBytes = Math.min(SAMPLE_BYTES, budgetBytes / 16);
    }

    void count(long recordBytes) {
        records++;
        bytes += recordBytes;
    }

    void reset() {
        offsetsBefore = -1;
    }

    boolean outgrows(Segment segment, long offsetsLeft, long roomBytes) {
        boolean sampled = offsetsBefore > offsetsLeft;
        if (sampled && bytes <= sampleBytes) {
            return false;
        }
        boolean outgrows = sampled && growthBytes(segment, offsetsLeft) > Math.max(roomBytes, sampleBytes);
        records = 0;
        bytes = 0;
        rowsBefore = segment.rows;
        offsetsBefore = offsetsLeft;
        return outgrows;
    }

    private double growthBytes(Segment segment, long offsetsLeft) {
        // By offsets and not by records, since the compacted part of a log has each key once.
        double samplesLeft = (double) offsetsLeft / (offsetsBefore - offsetsLeft);
        long added = Math.min(records, segment.rows - rowsBefore);
        if (added <= 0 || samplesLeft * bytes < MIN_SAMPLES_LEFT * sampleBytes) {
            return 0;
        }
        // Were keys drawn evenly, new ones would be to repeated ones as the unseen are to the seen.
        double unseen = (double) segment.rows * added / (records - added + ASSUMED_REPEATS);
        return Math.min(unseen, added * samplesLeft) * segment.cleanBytes / segment.rows;
    }
}
