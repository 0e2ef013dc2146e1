package io.millrace.simulation;

/** What can go wrong. A seed turns on some of them, since a few at a time get further than all at once. */
enum Fault {
    /** A process dies, at any client call or between two. */
    CRASH,
    /** One thread stops within a client call, while its heartbeats and sends go on. */
    STALL,
    /** A whole process stops within a client call, and comes back. */
    FREEZE,
    /** A request or its reply is lost, and the call times out. */
    LOSS,
    /** For a while no request of a process is answered. */
    OUTAGE,
    /** Instances join, and close cleanly. */
    SCALING,
    /** The markers of a transaction reach its partitions at different times. */
    SLOW_MARKERS,
    COMPACTION,
    /** A process starts with no files. */
    DELETED_DISK,
    /** A process starts from an old copy of a state directory, which may be that of a live process. */
    STALE_DISK,
    CORRUPT_DISK,
    /** For a while nothing can be written. */
    FAILING_DISK,
    /** The brokers hold a producer's batches back, for so long that transactions time out. */
    QUOTA,
    /** The application's code takes long over some records. */
    SLOW_RECORDS,
    /** Questions that any broker could answer go to one that hangs. */
    HUNG_BYSTANDER,
    /** The brokers forget the transactional ids that are idle. */
    EXPIRED_IDS,
    /** All instances stop, and their offsets expire or an operator commits them again. */
    EXPIRED_OFFSETS,
    /** This and the following hold for the whole run. */
    NO_TRANSACTIONS,
    NO_TOPIC_IDS,
    NO_CHECKPOINT_TOPIC,
    /** The brokers accept no more commit metadata than Kafka Streams needs. */
    SMALL_METADATA;

    /** Whether it is something that the cluster lacks, as few clusters do. */
    boolean isLack() {
        return compareTo(NO_TRANSACTIONS) >= 0;
    }
}
