package io.millrace.state.rocksdb;

import io.millrace.support.Causes;

/** An open store cannot go on without files that have been deleted. Its log restores it once it is opened again. */
public final class LostFilesException extends UnreadableStoreException {
    private static final long serialVersionUID = 1L;

    LostFilesException(String message, Throwable cause) {
        super(message, cause);
    }

    public static boolean isBehind(Throwable failure) {
        return Causes.of(failure).stream().anyMatch(LostFilesException.class::isInstance);
    }
}
