"""Hydra imports this package before it composes, which is the only way into DVC's composition of conf/."""

from hydra.core.config_store import ConfigStore
from omegaconf import OmegaConf

from opb.config import files as conf_files

OmegaConf.register_new_resolver("opb_conf", conf_files.stamp, replace=True)
for name, settings in conf_files.plugins().items():
    ConfigStore.instance().store(group="system", name=name, node=settings)
