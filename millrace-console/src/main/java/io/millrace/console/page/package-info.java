/** The console's page: its files, the status of the group that it draws, and the diagnosis at its top. */
@NullMarked
package io.millrace.console.page;

import org.jspecify.annotations.NullMarked;
