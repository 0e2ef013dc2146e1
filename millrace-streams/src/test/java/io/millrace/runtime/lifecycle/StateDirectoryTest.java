package io.millrace.runtime.lifecycle;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.millrace.state.LocalFiles;
import io.millrace.support.FileTrees;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.apache.kafka.streams.StreamsConfig;
import org.apache.kafka.streams.errors.LockException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class StateDirectoryTest {
    private static final String ID = "id=6b1f0c1e-0000-4000-8000-000000000001\n";

    @ParameterizedTest
    @ValueSource(
            strings = {
                "",
                "\0\0\0",
                "version=1\nid=\u00ff\n",
                "version=1\nid=\\u1",
                "version=1\n" + ID + "threads=",
                "version=3\n" + ID + "threads=1\n"
            })
    void aDamagedProcessFileCostsTheIdAndNothingElse(String contents, @TempDir Path disk) throws IOException {
        var config = configOf(disk);
        Path task = Files.createDirectories(disk.resolve("app/0_0"));
        Files.writeString(
                Files.createDirectories(disk.resolve("app/millrace")).resolve("process"), contents, ISO_8859_1);

        UUID id;
        try (StateDirectory directory = StateDirectory.open(config, true)) {
            directory.noteThread(1);
            id = directory.processId();
        }

        try (StateDirectory directory = StateDirectory.open(config, true)) {
            assertThat(directory.processId()).as("the new id lasts").isEqualTo(id);
        }
        assertThat(task).isDirectory();
    }

    @Test
    void aDeletedDirectoryIsLockedAgainAndKeepsItsId(@TempDir Path disk) {
        var config = configOf(disk);
        UUID id;
        try (StateDirectory directory = StateDirectory.open(config, true)) {
            directory.noteThread(2);
            id = directory.processId();
            assertThat(directory.retakeIfDeleted()).isFalse();

            FileTrees.delete(disk.resolve("app"));

            assertThat(directory.retakeIfDeleted()).isTrue();
            assertThat(directory.retakeIfDeleted()).isFalse();
            assertThat(directory.path().resolve(".lock")).exists();
            assertThatThrownBy(() -> StateDirectory.open(config, true)).isInstanceOf(LockException.class);
        }
        try (StateDirectory directory = StateDirectory.open(config, true)) {
            assertThat(directory.processId()).isEqualTo(id);
            assertThat(directory.highestThread()).isEqualTo(2);
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void ofTheFirstReleasesFilesAndThoseOfKafkaStreamsTheOlderAreSetAside(boolean oursAreNewer, @TempDir Path disk)
            throws IOException {
        var config = configOf(disk);
        for (String task : List.of("millrace/0_0", "0_0")) {
            Path file = Files.writeString(
                    Files.createDirectories(disk.resolve("app").resolve(task)).resolve("rows"), task);
            Files.setLastModifiedTime(
                    file, FileTime.fromMillis(task.startsWith("millrace") == oursAreNewer ? 2_000 : 1_000));
        }
        try (StateDirectory directory = StateDirectory.open(config, true)) {
            Path older = disk.resolve("app/millrace/superseded/0_0/rows");
            assertThat(disk.resolve("app/0_0/rows")).hasContent(oursAreNewer ? "millrace/0_0" : "0_0");
            assertThat(older).hasContent(oursAreNewer ? "0_0" : "millrace/0_0");
            directory.clear(true);
            assertThat(LocalFiles.tasksIn(directory.path())).isEmpty();
            assertThat(older).doesNotExist();
        }
    }

    @Test
    void withoutAStateDirectoryTheIdLastsAmongTemporaryFiles(@TempDir Path disk, @TempDir Path temporary)
            throws IOException {
        StateDirectory absent = StateDirectory.openIfPresent(configOf(disk));
        UUID id;
        try (StateDirectory first = absent.homeOfId(temporary);
                StateDirectory second = absent.homeOfId(temporary)) {
            first.noteThread(1);
            id = first.processId();
            assertThat(second.isHeld()).isFalse();
            assertThat(second.processId()).isNotEqualTo(id);
        }
        try (StateDirectory restarted = absent.homeOfId(temporary)) {
            assertThat(restarted.processId()).isEqualTo(id);
        }
        assertThat(disk).isEmptyDirectory();

        Path home = FileTrees.children(temporary).get(0);
        Files.setPosixFilePermissions(home, PosixFilePermissions.fromString("rwxrwxrwx"));
        assertThat(absent.homeOfId(temporary).isHeld()).as("open to others").isFalse();
        assertThat(absent.homeOfId(home.resolve(".lock")).isHeld())
                .as("no directory")
                .isFalse();
    }

    private static StreamsConfig configOf(Path disk) {
        return new StreamsConfig(
                Map.of("application.id", "app", "bootstrap.servers", "127.0.0.1:1", "state.dir", disk.toString()));
    }
}
