package io.millrace.runtime.lifecycle;

import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.state.LocalFiles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Instant;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ApacheProcessFileTest {
    @TempDir
    Path directory;

    private Path place;

    /** A file of Millrace that is out of date once Kafka Streams has run. */
    private Path position;

    @BeforeEach
    void takeOverAndClose() throws IOException {
        place = Files.writeString(ApacheProcessFile.placeIn(directory), "its id");
        position = LocalFiles.positionOf(directory.resolve("0_0"));
        Predecessors.settle(directory);
        assertThat(place).doesNotExist();
        LocalFiles.replace(position, new byte[0]);
        ApacheProcessFile.putBack(directory);
    }

    @Test
    void itComesBackAfterEachRunAndDoesNotPassForARunOfKafkaStreams() {
        for (int run = 0; run < 2; run++) {
            assertThat(place).hasContent("its id");
            Predecessors.settle(directory);
            assertThat(position).exists();
            ApacheProcessFile.putBack(directory);
        }
    }

    @Test
    void aHandBackAfterAKillPutsItBack() {
        Predecessors.settle(directory);
        HandBack.run(directory, line -> {});
        assertThat(place).hasContent("its id");
    }

    @Test
    void aLaterChangeToATaskShowsARun() throws IOException {
        Path checkpoint = Files.createFile(directory.resolve("0_0/.checkpoint"));
        Files.setLastModifiedTime(checkpoint, FileTime.from(Instant.now().plusSeconds(2)));
        Predecessors.settle(directory);
        assertThat(position).doesNotExist();
    }

    @Test
    void soDoesAFileThatWasWrittenOrCopied() throws IOException {
        Files.writeString(place, "another id");
        Predecessors.settle(directory);
        assertThat(position).doesNotExist();
        ApacheProcessFile.putBack(directory);
        assertThat(place).hasContent("another id");
    }
}
