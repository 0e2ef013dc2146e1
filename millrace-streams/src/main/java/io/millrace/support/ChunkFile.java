package io.millrace.support;

import java.io.EOFException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.apache.kafka.streams.errors.StreamsException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The chunks of a {@link PackedRecords} that have left the heap. Only its owner can read the file, and it goes with the process. */
final class ChunkFile implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(ChunkFile.class);

    private record Extent(long position, int bytes) {}

    private final List<Extent> extents = new ArrayList<>();
    private @Nullable FileChannel file;
    private boolean failed;

    int size() {
        return extents.size();
    }

    /** Takes all these chunks, up to their positions, or none. An application without a writable disk keeps them on the heap. */
    boolean tryAppend(List<ByteBuffer> chunks) {
        if (failed) {
            return false;
        }
        try {
            if (file == null) {
                file = FileChannel.open(
                        Files.createTempFile("millrace-records", null),
                        StandardOpenOption.READ,
                        StandardOpenOption.WRITE,
                        StandardOpenOption.DELETE_ON_CLOSE);
            }
            List<Extent> added = new ArrayList<>();
            for (ByteBuffer chunk : chunks) {
                added.add(new Extent(file.position(), chunk.position()));
                for (ByteBuffer rest = chunk.duplicate().flip(); rest.hasRemaining(); ) {
                    file.write(rest);
                }
            }
            extents.addAll(added);
            return true;
        } catch (IOException e) {
            LOG.warn(
                    "The records of one large step stay on the heap until their commit. Make java.io.tmpdir writable. Cause: {}",
                    e.toString());
            failed = true;
            return false;
        }
    }

    ByteBuffer read(int index) {
        Extent extent = extents.get(index);
        ByteBuffer chunk = ByteBuffer.allocate(extent.bytes());
        try {
            while (chunk.hasRemaining()) {
                if (Objects.requireNonNull(file).read(chunk, extent.position() + chunk.position()) < 0) {
                    throw new EOFException();
                }
            }
        } catch (IOException e) {
            throw new StreamsException(
                    "Records that wait for a commit cannot be read back. Check the disk of java.io.tmpdir.", e);
        }
        return chunk.flip();
    }

    @Override
    public void close() {
        try {
            if (file != null) {
                file.close();
            }
        } catch (IOException e) {
            LOG.debug("A temporary file was not closed.", e);
        }
    }
}
