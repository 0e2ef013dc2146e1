package io.millrace.state.memory;

import io.millrace.state.rocksdb.UnreadableStoreException;

/** A store's files are sound, but do not follow from the log that it has now. So nothing in them is worth keeping. */
final class OtherLogException extends UnreadableStoreException {
    private static final long serialVersionUID = 1L;

    OtherLogException() {
        super("its format, retention or log is not the one it was built from", null);
    }
}
