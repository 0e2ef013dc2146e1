package io.millrace.state.custom;

import io.millrace.state.LocalFiles;
import io.millrace.state.changelog.StoreProgress;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import org.slf4j.LoggerFactory;

/**
 * The file with the log positions of a task's registered stores.
 *
 * @param inUse whether the files that those stores keep themselves may hold uncommitted writes
 */
public record SavedPositions(boolean inUse, Map<String, StoreProgress> byStore) {
    private static final int VERSION = 1;

    /** A file that cannot be read counts as in use. */
    public static SavedPositions in(Path taskDirectory) {
        Path file = LocalFiles.registeredOf(taskDirectory);
        Map<String, StoreProgress> byStore = new HashMap<>();
        try (DataInputStream in = new DataInputStream(new ByteArrayInputStream(Files.readAllBytes(file)))) {
            if (in.readInt() == VERSION) {
                boolean inUse = in.readBoolean();
                for (int left = in.readInt(); left > 0; left--) {
                    byStore.put(in.readUTF(), StoreProgress.readFrom(in));
                }
                return new SavedPositions(inUse, byStore);
            }
        } catch (NoSuchFileException e) {
            return new SavedPositions(false, byStore);
        } catch (IOException e) {
            LoggerFactory.getLogger(RegisteredStores.class).warn("Cannot read {}", file, e);
        }
        return new SavedPositions(true, byStore);
    }

    public void saveIn(Path taskDirectory) {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try (DataOutputStream out = new DataOutputStream(bytes)) {
            out.writeInt(VERSION);
            out.writeBoolean(inUse);
            out.writeInt(byStore.size());
            for (Map.Entry<String, StoreProgress> store : byStore.entrySet()) {
                out.writeUTF(store.getKey());
                store.getValue().writeTo(out);
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        LocalFiles.replaceDurably(LocalFiles.registeredOf(taskDirectory), bytes.toByteArray());
    }
}
