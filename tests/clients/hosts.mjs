// Two hosts on one cable. Each is a network and mount namespace that a sleeping process holds open.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import path from 'node:path';
import { mustRun, scratchFolder } from './isolated.mjs';

/** Returns a function that turns a command into one that runs on the new host. */
async function startHost(t) {
  const holder = spawn('unshare', ['--net', '--mount', 'sh', '-c', 'echo ready && exec cat']);
  t.after(() => holder.kill());
  await once(holder.stdout, 'data');
  const on = (...command) => ['nsenter', '--target', String(holder.pid), '--net', '--mount', ...command];
  await mustRun(on('ip', 'link', 'set', 'lo', 'up'));
  return Object.assign(on, { pid: String(holder.pid) });
}

/** The client knows the server by each of `names`, and has no other way to look a name up. */
export async function startHosts(t, names) {
  const [onServer, onClient] = [await startHost(t), await startHost(t)];
  await mustRun(['ip', 'link', 'add', 'eth0', 'netns', onServer.pid, 'type', 'veth', 'peer', 'name', 'eth0', 'netns', onClient.pid]);
  for (const [on, address] of [[onServer, '192.0.2.1'], [onClient, '192.0.2.2']]) {
    await mustRun(on('sh', '-c', `ip address add ${address}/24 dev eth0 && ip link set eth0 up`));
  }
  const etc = { hosts: `192.0.2.1 ${names.join(' ')}\n`, 'nsswitch.conf': 'hosts: files\n' };
  for (const [name, text] of Object.entries(etc)) {
    const file = path.join(scratchFolder(), name);
    fs.writeFileSync(file, text);
    await mustRun(onClient('mount', '--bind', file, `/etc/${name}`));
  }
  return { onServer, onClient };
}
