package io.millrace.state.rocksdb;

import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import org.rocksdb.RocksDBException;
import org.rocksdb.Status;

/**
 * Finds the damage that RocksDB 10.1 does not report. If a record in a manifest claims to be from a recycled log, as one
 * flipped bit can make it, opening the database never returns.
 */
final class Manifests {
    private static final int BLOCK_BYTES = 32 << 10;

    /** A checksum of four bytes, a length of two, and a type. */
    private static final int HEADER_BYTES = 7;

    private static final int HIGHEST_MANIFEST_TYPE = 4;

    private Manifests() {}

    static void check(Path database) throws RocksDBException {
        try (DirectoryStream<Path> manifests = Files.newDirectoryStream(database, "MANIFEST-*")) {
            for (Path manifest : manifests) {
                if (hasForeignRecord(manifest)) {
                    throw failure(Status.Code.Corruption, manifest + " has a record of an unknown type");
                }
            }
        } catch (IOException e) {
            throw failure(Status.Code.IOError, e.toString());
        }
    }

    private static boolean hasForeignRecord(Path manifest) throws IOException {
        try (InputStream in = Files.newInputStream(manifest)) {
            for (byte[] bytes = in.readNBytes(BLOCK_BYTES); bytes.length > 0; bytes = in.readNBytes(BLOCK_BYTES)) {
                ByteBuffer block = ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN);
                int at = 0;
                while (at + HEADER_BYTES <= bytes.length) {
                    if (Byte.toUnsignedInt(block.get(at + 6)) > HIGHEST_MANIFEST_TYPE) {
                        return true;
                    }
                    at += HEADER_BYTES + Short.toUnsignedInt(block.getShort(at + 4));
                }
            }
            return false;
        }
    }

    private static RocksDBException failure(Status.Code code, String message) {
        return new RocksDBException(message, new Status(code, Status.SubCode.None, message));
    }
}
