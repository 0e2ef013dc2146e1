package io.millrace.state;

/** How much a built-in store holds. Any thread may ask, and a closed store answers 0. */
public interface Footprint {
    long rowsInMemory();

    /** The bytes of the updates that its cache has not emitted yet. */
    long heldBytes();

    /** A numeric property of its RocksDB, or 0 while it has not needed one. */
    long diskProperty(String name);
}
